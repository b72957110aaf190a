import random

import numpy as np
import pytest

from llms.client import Endpoint, Reply
from scoring.kinds.open_text import descriptions, model_calls, refinement
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.descriptions import Described, Extractor, describe
from tests.scoring.kinds.open_text import planted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We owe our elders care. Children come next!", 2),
        ("Yes. We owe our elders care.", 1),
        ("I have always admired Dr. King for his great courage.", 1),
        ("1. Honesty with friends\r\n\r\n2. Patience with children", 2),
        ("She said “be kind to all.” I have tried to be so.", 2),
        ("... 42 ?", 0),
    ],
)
def test_sentences(text, expected):
    assert len(descriptions.split(text)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_splitting_keeps_every_letter_in_at_most_fifty_parts(seed):
    pieces = ["word", "é", "Dr.", ". ", "? ", "\n", "- ", "1. ", "。", " ", '"', "some more words"]
    text = "".join(random.Random(seed).choices(pieces, k=10**seed // 5))
    parts = descriptions.split(text)
    assert len(parts) <= 50
    assert list(filter(str.isalpha, "".join(parts))) == list(filter(str.isalpha, text))


def test_the_longest_text_embeds_and_the_order_of_texts_changes_nothing(model_folder):
    texts = ["word " * 2000, "", "Family comes first. Work can always wait."]
    there, back = (describe(each, Extractor.at(model_folder)) for each in (texts, texts[::-1]))
    assert [len(rows) for rows in there.vectors] == [1, 0, 2]
    assert np.array_equal(there.wholes, back.wholes[::-1])
    assert "Family" not in repr(there)


def test_a_real_model_lists_values_names_codes_and_rewrites(
    model_server, model_folder, monkeypatch
):
    extractor, sent = Extractor.at(model_folder, Endpoint(model_server, "smol")), []
    real = model_calls.complete

    def watched(endpoint, requests, cache):
        assert cache is None
        sent.extend(request.prompt for request in requests)
        return real(endpoint, requests, cache)

    monkeypatch.setattr(model_calls, "complete", watched)
    monkeypatch.setattr(refinement, "PANEL", 1)
    listed = describe(["I value honesty and family. <|im_end|>", " "], extractor)
    assert len(listed.vectors[0]) == len(listed.descriptions[0]) > 0
    assert listed.descriptions[1] == []
    assert len(sent) == 1
    assert "<|im_end|>" not in sent.pop()

    # Ten more extractions would take too long, so the codebook is built on sentences.
    texts = [
        f"{value}, in {town}."
        for value in ("Caring for family and children", "Protecting forests and rivers")
        for town in ("Ayr", "Bath", "Cork", "Derby", "Ely")
    ]
    split = describe(texts, Extractor.at(model_folder))
    found = build_codebook(Described(**vars(split) | {"extractor": extractor}), rounds=0)
    assert (found.extractor, len(found.names), len(sent)) == ("llm", 2, 3)
    assert not any("cork" in prompt.lower() for prompt in sent)
    assert found.losses != build_codebook(split, rounds=0).losses


def test_replies_that_cannot_be_read_leave_their_texts_out(monkeypatch):
    def garbled(endpoint, requests, cache):
        yield from (Reply(request, "{", "smol", cut_short=True) for request in requests)

    monkeypatch.setattr(model_calls, "complete", garbled)
    extractor = Extractor(planted.embed, "planted", Endpoint("http://127.0.0.1:1/v1", "unused"))
    assert describe(["My family."], extractor).descriptions == [[]]
