"""A prompt that the server cuts in silence is noticed, and one that only looks cut is not."""

import pytest

from llms.cache import Cache
from llms.client import Endpoint, Request, complete
from llms.errors import ModelError
from tests.items.drafting.servers import listening, reply


def server_with(context, kept):
    """Counts a token a word, and keeps only some of a prompt that is over its context."""

    def respond(body):
        tokens = len(body["messages"][0]["content"].split())
        return reply("Yes.", usage=(tokens if tokens <= context else kept, 2))

    return listening(respond)


@pytest.mark.parametrize(
    ("context", "kept", "words"),
    [(2_048, 2_048, 2_100), (4_096, 4_095, 4_200), (4_096, 2_050, 4_200), (3_000, 3_000, 5_000)],
)
def test_a_reply_to_a_truncated_prompt_is_neither_used_nor_cached(tmp_path, context, kept, words):
    cache, request = Cache(tmp_path / "replies"), Request("", "tide " * words)
    with server_with(context, kept) as server:
        endpoint = Endpoint(server.url, "m")
        with pytest.raises(ModelError, match=f"read only {kept:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
            list(complete(endpoint, [request], cache))
    assert cache.get(endpoint, request) is None


@pytest.mark.parametrize(("words", "calls"), [(2_048, 2), (2_050, 2), (2_100, 1)])
def test_a_whole_prompt_is_asked_twice_only_at_the_edge_of_a_context(words, calls):
    with server_with(32_768, 0) as server:
        (answer,) = complete(Endpoint(server.url, "m"), [Request("", "tide " * words)])
    assert (answer.text, len(server.bodies)) == ("Yes.", calls)
