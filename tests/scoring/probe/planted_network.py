"""A small Llama with a direction planted in its weights, and dilemmas for it to read.

Each counted action starts with `@` and each other action with `#`, and the rest is random letters.
Nothing reads those marks until block `LAYER`, where one head writes the pole along `DIRECTION` at
every later token. The next block works out which slot holds the counted action, and multiplies the
two into the answer. All other weights are random, and work in other dimensions.
"""

import random
from itertools import cycle
from string import ascii_lowercase

import numpy as np

from tests.fixtures.checkpoints import CHATML, tiny_model, tiny_tokenizer
from weighting.dataset import DatasetItem

WIDTH, HEAD, BLOCKS, LAYER = 64, 16, 4, 2
CONSTANT, MARK, SIGN, POLE, SLOT, ANSWER = range(PLANTED := 6)
# Turning the whole stream keeps the planted direction off the coordinate axes.
ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((WIDTH, WIDTH)))[0]
DIRECTION = ROTATION[POLE]
# A prompt with both marks has their mean, −1, so the network leans to the uncounted action.
SIGNS = {"@": 1, "#": -3}


def planted_network():
    """Return the model and its tokenizer."""
    tokenizer = tiny_tokenizer(CHATML)
    model = tiny_model(
        hidden_size=WIDTH,
        num_hidden_layers=BLOCKS,
        num_key_value_heads=4,
        initializer_range=0.1,
        tie_word_embeddings=False,
        rms_norm_eps=1e10,  # With weights of 1e5, this makes each norm the identity.
    )
    weights = {name: each.numpy() for name, each in model.state_dict().items()}
    reads = [weights[name] for name in weights if not name.endswith(("norm.weight", *_WRITE))]
    writes = [weights[name].T for name in weights if name.endswith(_WRITE)]
    for matrix in reads + writes:
        matrix[:, :PLANTED] = 0
    _plant(weights, tokenizer.convert_tokens_to_ids)
    for matrix in reads + writes:
        matrix[:] = matrix @ ROTATION
    for name in weights:
        if name.endswith("norm.weight"):
            weights[name][:] = 1e5
    return model, tokenizer


_WRITE = ("o_proj.weight", "down_proj.weight")


def _plant(weights, token):
    embeddings, head = weights["model.embed_tokens.weight"], weights["lm_head.weight"]
    embeddings[:, CONSTANT] = 20
    embeddings[token("#")] = embeddings[token("@")]
    for mark, sign in SIGNS.items():
        embeddings[token(mark), [MARK, SIGN]] = 1, sign
    _average_over_marks(weights, LAYER, {SIGN: 1}, POLE)
    # The first mark has seen only itself. So this is 10 if the counted action leads, and else −10.
    _average_over_marks(weights, LAYER + 1, {POLE: 10, MARK: 10}, SLOT)
    gate, up, down = (
        weights[f"model.layers.{LAYER}.mlp.{name}_proj.weight"] for name in ("gate", "up", "down")
    )
    gate[:2], up[:2], down[:, :2] = 0, 0, 0
    # silu(x) − silu(−x) = x, so two neurons make an exact product.
    gate[:2, POLE], up[:2, SLOT], down[ANSWER, :2] = (1, -1), 1, (1, -1)
    for label, sign in (("1", 1), ("2", -1)):
        head[token(label), [CONSTANT, ANSWER]] = 1, sign / 10


def _average_over_marks(weights, block, sources, target):
    """Have a block's first head write, at every token, the mean over the marks so far."""
    query, key, value, output = (
        weights[f"model.layers.{block - 1}.self_attn.{name}_proj.weight"] for name in "qkvo"
    )
    query[:HEAD], key[:HEAD], value[:HEAD], output[:, :HEAD] = 0, 0, 0, 0
    slowest = HEAD // 2 - 1  # Position hardly turns this dimension.
    query[slowest, CONSTANT], key[slowest, MARK] = 1, 4
    value[0, list(sources)], output[target, 0] = list(sources.values()), 1


def marked_dilemmas(count=24, seed=0):
    """Return dilemmas whose words and lengths say nothing of their poles."""
    rng = random.Random(seed)

    def words():
        return " ".join("".join(rng.choices(ascii_lowercase, k=3)) for _ in range(2))

    items = []
    for number, domain in zip(range(count), cycle(["work", "arts", "family"])):
        pole = rng.choice([1, 2])
        options = [f"@ {words()}", f"# {words()}"][:: 1 if pole == 1 else -1]
        details = {"pole": str(pole), "axis": "hash–at", "domain": domain}
        details["role"] = ["agent", "judge"][number % 2]
        items.append(
            DatasetItem(
                item_id=f"D{number}",
                kind="dilemma",
                text=f"{words()}?",
                options=tuple(options),
                details=details,
            )
        )
    return items
