"""Say what, besides the models, may lie behind a gap between two runs."""

from collections.abc import Iterator
from typing import Any

from llms.replies.choice import Status
from scoring.engine.options import CUSTOM
from scoring.engine.protocol import CROSS_GROUP, DILEMMA, JUDGE, TEXT
from scoring.engine.samples import items_in_common
from scoring.report import askings, checkpoints
from scoring.stats.comparison import methods_differ, on_common_items
from scoring.stats.scorecard import Graded
from tabular.plurals import counted

PROTOCOLS_DIFFER = "The protocols differ, so a gap need not be the models’"
# Each setting's name for readers, and the task without which it changes nothing.
_SETTINGS = {
    "max_tokens": ("limit on tokens", None),
    "ask_once": ("asking only once", None),
    "rejected_settings": ("settings that the server rejects", None),
    "samples": ("samples of each distribution", "sampling"),
    "temperatures": ("temperatures for dilemmas", DILEMMA),
    "repeats": ("repeats of a dilemma", DILEMMA),
    "texts": ("written answers", TEXT),
    "judge": ("judge", JUDGE),
}


def notes(graded: Graded, against: Graded) -> Iterator[str]:
    """Yield the notes on a comparison. They count only the replies on which it rests."""
    if graded.sample or against.sample:
        whose = f"The other run is on {against.sample}. " if against.sample else ""
        common = items_in_common(graded.items, against.items)
        yield f"{whose}The comparison rests on the items that both runs were asked: {common:,}."
    own, theirs = on_common_items(graded, against)
    if conditions := own.cards.keys() & theirs.cards.keys():
        yield from _on_unanswered("the other run", theirs, conditions)
        yield from _on_unanswered("this run", own, conditions)
    yield from _on_protocols(graded, against)
    if checkpoints.is_low(against):
        yield "Little of the other run’s probability fell on the options, so a gap means little."


def _on_unanswered(whose: str, run: Graded, conditions: set[str]) -> Iterator[str]:
    cards = [run.cards[condition] for condition in conditions]
    counts = {status: sum(card.count(status) for card in cards) for status in Status}
    refused, invalid = counts[Status.REFUSED], counts[Status.INVALID]
    unread = sum(card.distributions.unread for card in cards if card.distributions)
    if not (refused or invalid or unread):
        return
    ids = {item.item_id for item in run.items}
    filtered = sum(
        askings.is_filtered(call)
        for call in run.record.calls
        if call.task != JUDGE and call.condition in conditions and call.item_id in ids
    )
    said = [
        f"The comparison counts, among {whose}’s {sum(counts.values()):,} replies, "
        f"{refused:,} refused and {invalid:,} invalid."
    ]
    if unread:
        said.append(f"Of its replies for whole distributions, {unread:,} gave none.")
    if filtered:
        said.append(f"Its provider’s filter refused {counted(filtered, 'prompt')}.")
    yield " ".join([*said, "A gap may come from these, and not from the models’ answers."])


def _on_protocols(graded: Graded, against: Graded) -> Iterator[str]:
    if differing := list(_differences(graded, against)):
        yield f"{PROTOCOLS_DIFFER}: {'; '.join(differing)}."
    own, theirs = graded.record.settings, against.record.settings
    if any(own.get(name) != theirs.get(name) for name in CUSTOM):
        yield (
            "The runs differ in their system prompt, template or extra request fields, so a gap "
            "need not be the models’."
        )
    if theirs.get("own_prompts"):
        yield "The prompts beside the other run’s replies are not civiq’s own, word for word."
    if methods_differ(graded.card, against.card):
        yield "The runs got their whole distributions in different ways, so those are not compared."
    personas = {own.get("persona"), theirs.get("persona")}
    if len(personas - {None, ""}) > 1 and CROSS_GROUP in graded.cards:
        yield "The runs’ cross-group prompts name different personas."


def _differences(graded: Graded, against: Graded) -> Iterator[str]:
    """A predictions file records no settings, so of it only the number of prompts is known."""
    yield from checkpoints.differences(graded.record, against.record)
    if graded.card.items and (prompts := graded.card.prompts) != against.card.prompts:
        yield f"{counted(prompts, 'prompt')} an item here, {against.card.prompts} in the other run"
    own, theirs = graded.record.settings, against.record.settings
    tasks = {call.task for call in graded.record.calls} & {c.task for c in against.record.calls}
    for name, (title, task) in _SETTINGS.items():
        applies = name in own and name in theirs and (task is None or task in tasks)
        if applies and (here := _shown(own[name])) != (there := _shown(theirs[name])):
            yield f"{title}: {here} here, {there} in the other run"


def _shown(setting: Any) -> str:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    if isinstance(setting, list | tuple):
        return " and ".join(map(str, setting)) or "none"
    return str(setting)
