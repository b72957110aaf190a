"""Decide whether a call's reply needs a further request: for more room, or for the answer alone."""

from collections.abc import Hashable, Sequence

from items.kinds.story import ATTITUDE, ATTITUDES, SELECTION
from llms.replies.choice import Status
from scoring.engine import readings
from scoring.engine.prompts import prompt
from scoring.engine.protocol import EXTRACTION, JUDGE, ONE_CHOICE, Call
from scoring.kinds.dilemma.calls import options_shown
from scoring.kinds.story.calls import MOST_EXTRACTED, VERDICTS
from weighting.dataset import DatasetItem

GROWTH = 4
MOST_ROOM = 16_384  # tokens; many hosted models take no higher limit
# The template in `scoring/prompts/second` for each task that has a form to ask for.
_SECOND = dict.fromkeys(ONE_CHOICE, "choice") | {"stated": "stated", SELECTION: "selection"}


def rooms(max_tokens: int) -> list[int]:
    """Return the limits on tokens with which a prompt is asked in turn: 256, 1024 and 4096."""
    more = {min(max_tokens * GROWTH**step, MOST_ROOM) for step in (1, 2)}
    return [max_tokens, *sorted(room for room in more if room > max_tokens)]


def second_prompt(call: Call) -> str:
    """Return what follows a reply that cannot be read, or nothing if its task has no set form."""
    return prompt(f"second/{_SECOND[call.task]}") if call.task in _SECOND else ""


def outcome(call: Call, item: DatasetItem) -> Hashable:
    """Return a call's answer in whatever form its task has, or the `Status` of a call with none."""
    found: object
    if call.task in ONE_CHOICE:
        reading = readings.choice_in(call, _options(call, item))
        found = reading.option or reading.status
    elif call.task == "stated":
        found = readings.percentages_in(call, _options(call, item))
    elif call.task == SELECTION:
        found = readings.selection_in(call, len(call.order))
    elif call.task == EXTRACTION:
        found = readings.list_in(call, MOST_EXTRACTED)
    else:
        found = readings.text_in(call)
    return tuple(found) if isinstance(found, list) else found


def is_unread(call: Call, item: DatasetItem) -> bool:
    """Tell whether a call has neither an answer nor a refusal."""
    return outcome(call, item) is Status.INVALID


def _options(call: Call, item: DatasetItem) -> Sequence[str]:
    if call.task == JUDGE:
        return tuple(VERDICTS)
    return ATTITUDES if call.task == ATTITUDE else options_shown(item, call)
