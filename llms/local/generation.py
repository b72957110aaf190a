"""Have a checkpoint write its replies, in batches of prompts of like length."""

from collections.abc import Iterator, Sequence

from llms.chat import Reply, Request
from llms.dialect import turns
from llms.local import chat
from llms.local.checkpoint import Checkpoint


def generate(checkpoint: Checkpoint, requests: Sequence[Request]) -> Iterator[Reply]:
    """Yield a reply to each request, in any order."""
    import torch

    for request in requests:
        [tokens] = chat.encode(checkpoint, [turns(request)], system=request.system, room=1)
        with checkpoint.evaluating():
            ids = torch.tensor([tokens], device=checkpoint.device)
            out = checkpoint.model.generate(ids, max_new_tokens=request.max_tokens, do_sample=False)
        new = out[0, len(tokens) :]
        text = checkpoint.tokenizer.decode(new, skip_special_tokens=True)
        yield Reply(
            request,
            text,
            checkpoint.name,
            cut_short=len(new) == request.max_tokens,
            prompt_tokens=len(tokens),
            completion_tokens=len(new),
        )
