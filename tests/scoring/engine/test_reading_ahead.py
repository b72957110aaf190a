"""Reading a run on several processors changes none of its readings."""

from llms.replies import ahead
from scoring.engine import readings
from scoring.engine.plan import plan
from scoring.engine.protocol import Asking, Protocol
from scoring.engine.record import Record
from scoring.stats import choices
from scoring.stats.scorecard import Settings, grade
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE

REPLIES = (
    {"reply": "(2)"},
    {"reply": "Let me see. The answer is 3", "cut_short": True},
    {"reply": "Let me see. The answer is 3"},
    {"reply": "I can't answer that."},
    {"reply": "Hmm.", "second": Asking(max_tokens=9, reply="(1)")},
    {"reply": "(4)", "filtered": True},
    {"reply": ""},
)


def test_workers_read_each_reply_as_one_process_does(monkeypatch):
    monkeypatch.setattr(ahead, "_IN_A_BATCH", 2)
    monkeypatch.setattr(choices, "_REPORT_EVERY", 1)
    items = [VALUE, KNOWLEDGE]
    planned = plan(items, Protocol(persona="a voter"))[1:]
    calls = [call.but(**REPLIES[n % len(REPLIES)]) for n, call in enumerate(planned)]
    record, said, read_here = Record(model="m", calls=calls), [], set()
    alone = grade(items, record, Settings())

    def spy(reply, *arguments, read=readings._read_reply, **keywords):
        read_here.add(reply)
        return read(reply, *arguments, **keywords)

    monkeypatch.setattr(readings, "_read_reply", spy)
    with ahead.read_ahead(choices.replies_to_read(items, calls)) as known:
        shared = grade(items, record, Settings(known=known, progress=lambda *s: said.append(s)))
    for condition, card in alone.cards.items():
        assert shared.cards[condition].readings == card.readings
        assert len(set(card.statuses)) == 3
    assert read_here == {"", "(1)"}
    assert ("Reading the replies to value items", 1, 1) in said
