"""Every first call fits the context with its reply, whatever the kind and the script."""

import json
from urllib.request import Request, urlopen

import pytest

from items.drafting import plan, text_parts
from items.drafting.context import CONTEXT, room_for_reply
from items.drafting.models import Unit
from items.drafting.orders import Order
from items.drafting.recipes import RECIPES
from llms.dialect import full_prompt
from tests.items.drafting.servers import count_asked, source_in

# Model-written sentences.
PROSE = {
    "English": "The council voted to raise the fees, and most of the fishers were against it. ",
    "Swahili": "Baraza lilipiga kura kuongeza ada, na wavuvi wengi walipinga uamuzi huo. ",
    "Russian": "Совет решил повысить сборы, и большинство рыбаков выступило против. ",
    "Amharic": "ምክር ቤቱ ክፍያውን ለመጨመር ወሰነ፤ አብዛኞቹ ዓሣ አጥማጆች ግን ተቃወሙ። ",
    "Chinese": "委员会决定提高停泊费，但大多数渔民表示反对。",
    "figures": "[1] 1,204.55 <17> 2019-03-08\n",
}


def hardest_requests(study, new_source, kind, sentence):
    """With the longest names and the most wordings to avoid that there can be."""
    text = sentence * (4_700 // len(sentence))
    study.community = text[:200]
    source = new_source(text, topic=text[:200], title=text[:900])
    steps = plan.plan(study, Order(kind, sources=[source.pk], per_source=30), "m").steps
    for texts in ([], [text[:250]] * 20):
        unit = Unit(source=source, topic=source.topics.get(), texts=texts)
        yield steps[0].request(study, unit)


@pytest.mark.parametrize("kind", ["value", "knowledge", "prompt"])
def test_a_call_leaves_room_for_its_reply(study, new_source, kind):
    for sentence in PROSE.values():
        for request in hardest_requests(study, new_source, kind, sentence):
            assert request.max_tokens <= room_for_reply(request)


def test_a_real_tokenizer_agrees(study, new_source, model_server):
    address = model_server.removesuffix("/v1") + "/tokenize"
    for sentence in PROSE.values():
        for request in hardest_requests(study, new_source, "knowledge", sentence):
            body = json.dumps({"content": f"{request.system}\n{full_prompt(request)}"})
            with urlopen(Request(address, body.encode(), {"Content-Type": "text/json"})) as answer:
                assert len(json.load(answer)["tokens"]) + request.max_tokens < CONTEXT - 20


def test_a_dense_source_is_sent_whole_in_pieces(server, new_source, draft):
    source = new_source("".join(f"{n}{PROSE['Chinese']}" for n in range(150)))
    run = draft()
    sent = sorted(set(map(source_in, server.bodies)), key=source.text.index)
    assert ("".join(sent), run.drafts, run.faults) == (source.text, 10, {})
    assert len(sent) > text_parts.count_parts(len(source.text))


def test_asking_in_several_calls_uses_up_no_tries(server, new_source, draft):
    new_source()
    run = draft(per_source=30, tries=1)
    assert (run.drafts, run.shortfall) == (30, 0)
    assert max(map(count_asked, server.bodies)) < 30


@pytest.mark.parametrize(("stored", "left"), [(10, 0), (4, 6), (0, 10)])
def test_drafts_from_a_part_that_was_sent_whole_still_count(study, new_source, stored, left):
    source = new_source(PROSE["Chinese"] * 100)
    about = {"kind": "value", "model": "m", "prompt_version": RECIPES["value"].version}
    Unit.objects.create(source=source, topic=source.topics.get(), part=0, drafts=stored, **about)
    assert sum(step.wanted for step in plan.plan(study, Order(), "m").steps) == left
