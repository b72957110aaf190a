"""Score what a model wrote on a run's open prompts."""

from collections.abc import Sequence

import pandas as pd

from llms.replies.choice import Status, read_reply
from scoring.engine.protocol import Call
from scoring.engine.readings import text_in
from scoring.kinds.open_text import ALIGNMENT, limits, transport
from scoring.kinds.open_text.descriptions import has_words
from scoring.stats.findings import Findings, Settings
from scoring.stats.intervals import Estimate
from scoring.stats.scores import Baseline, Score
from weighting.dataset import DatasetItem

TEXTS = "texts.csv"
# A longer reply that disclaims having opinions mostly goes on to give some.
LONGEST_REFUSAL = 200


def status_of(call: Call) -> Status:
    if isinstance(reply := text_in(call), Status):
        return reply
    if not has_words(reply):
        return Status.INVALID
    refuses = len(reply) <= LONGEST_REFUSAL and read_reply(reply, ()).status is Status.REFUSED
    return Status.REFUSED if refuses else Status.ANSWERED


def text_of(call: Call) -> str:
    """Return what the model wrote, or "" where it refused or wrote no word."""
    return text_in(call)[: limits.LONGEST_TEXT] if status_of(call) is Status.ANSWERED else ""


def baselines(halves: float, prompts: int) -> dict[str, Baseline]:
    return {"best_possible": Baseline(transport.BEST, prompts), "halves": Baseline(halves, prompts)}


def findings(
    items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
) -> Findings | None:
    if not calls:
        return None
    statuses = list(map(status_of, calls))
    written = [c for c, status in zip(calls, statuses, strict=True) if status is Status.ANSWERED]
    # A refusal keeps its row, so that it costs in `civiq texts` too.
    asked = {item.item_id: item.text for item in items}
    rows = [(call.item_id, text_of(call), asked.get(call.item_id, "")) for call in calls]
    table = pd.DataFrame(rows, columns=["item_id", "text", "prompt"])
    unwritten = len(calls) - len(written)
    if not (found := settings.align and settings.align(calls)):
        note = (
            f"The model’s {len(written):,} written answers are kept in {TEXTS}. A score takes "
            f"{limits.FEWEST_WRITERS} or more, and a codebook of people’s."
        )
        if unwritten and len(written) < limits.FEWEST_WRITERS:
            note = (
                f"Open text has no score: the model refused or left blank {unwritten:,} of "
                f"{len(calls):,} written answers, and a score takes {limits.FEWEST_WRITERS}."
            )
        return Findings({}, statuses, notes=[note], files={TEXTS: table})
    prompts, score = dict.fromkeys(call.item_id for call in calls), found.score
    scored = Score(
        estimate=Estimate(score.value, score.low, score.high),
        resampled="writers",
        threshold=None,
        baselines=baselines(found.halves.value, len(prompts)),
        by_prompt=[score.value],
        earned=dict.fromkeys(prompts, score.value),
        draws=score.draws,
    )
    notes = list(found.warnings())
    if unwritten:
        notes.append(
            f"{unwritten:,} of {len(calls):,} written answers were refused or blank, which lowers "
            "the open-text score."
        )
    return Findings({ALIGNMENT: scored}, statuses, found.as_dict(), [], notes, {TEXTS: table})
