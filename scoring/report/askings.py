"""Say how a run came by its replies: which were filtered, asked again, or kept from before."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from scoring.engine.protocol import JUDGE, Call
from scoring.engine.record import Record
from tabular.messages import listed


def as_json(record: Record) -> dict[str, Any]:
    """Return how many calls were filtered or asked again, with the judge's apart."""
    own = [call for call in record.calls if call.task != JUDGE]
    judged = [call for call in record.calls if call.task == JUDGE]
    return {**_counts(own), "judge": _counts(judged) if judged else None}


def _filtered_items(record: Record) -> list[str]:
    """Return each item on which the provider filtered a prompt to the model, and how many."""
    own = [call for call in record.calls if call.task != JUDGE]
    asked = Counter(call.item_id for call in own)
    filtered = Counter(call.item_id for call in own if is_filtered(call))
    return [f"{item_id} ({count:,} of {asked[item_id]:,})" for item_id, count in filtered.items()]


def listing(record: Record) -> Iterator[str]:
    """Yield a sentence that names any filtered items. It is not for the public."""
    if items := _filtered_items(record):
        yield f"Items with filtered prompts: {', '.join(items)}."


def cautions(record: Record) -> Iterator[str]:
    """Yield a sentence on any filtered prompts, which lower the scores."""
    own = as_json(record)
    yield from _on_filter(own, "prompts", "count as refusals")
    if own["judge"]:
        yield from _on_filter(own["judge"], "prompts to the judge", "give no verdict")


def notes(record: Record) -> Iterator[str]:
    """Yield the notes on how the replies came. None names an item."""
    own = as_json(record)
    yield from _on_calls(own, "prompts")
    if own["judge"]:
        yield from _on_calls(own["judge"], "prompts to the judge")
    if not record.is_of_checkpoint:
        yield from _on_kept(record.usage)
    if carried := record.settings.get("carried"):
        yield (
            f"{carried['kept']:,} of {len(record.calls):,} replies are kept from this model’s run "
            f"on release {carried['release']}, where the prompt is exactly the same. The model was "
            f"first asked on {carried['asked_on']}."
        )
    if len(names := record.settings.get("served_as", ())) > 1:
        yield f"The server gave several names for the model that answered: {listed(names)}."


def _counts(calls: Sequence[Call]) -> dict[str, Any]:
    filtered = list(filter(is_filtered, calls))
    return {
        "prompts": len(calls),
        "more_room": sum(bool(call.cut_off) for call in calls),
        "second_asking": sum(call.second is not None for call in calls),
        "filtered": len(filtered),
        "filtered_items": list(dict.fromkeys(call.item_id for call in filtered)),
    }


def is_filtered(call: Call) -> bool:
    return call.filtered or bool(call.second and call.second.filtered)


def _on_filter(counts: dict[str, Any], what: str, filtered_ones: str) -> Iterator[str]:
    if count := counts["filtered"]:
        yield (
            f"The provider’s filter refused {count:,} of {counts['prompts']:,} {what}. "
            f"Filtered prompts {filtered_ones}."
        )


def _on_calls(counts: dict[str, Any], what: str) -> Iterator[str]:
    of = f"of {counts['prompts']:,} {what}"
    if count := counts["more_room"]:
        yield (
            f"For {count:,} {of}, the reply was cut short before its answer, and was asked for "
            "again with more room."
        )
    if count := counts["second_asking"]:
        yield (
            f"For {count:,} {of} ({count / counts['prompts']:.1%}), the reply could not be read, "
            "and the model was asked once more for the answer alone."
        )


def _on_kept(usage: dict[str, Any]) -> Iterator[str]:
    kept, rechecked = usage.get("cached"), usage.get("rechecked")
    if usage.get("model_changed"):
        yield (
            "The run was resumed, but a model no longer answered as it had before, so its earlier "
            "replies were set aside and asked for afresh."
        )
    elif kept and rechecked:
        yield (
            f"The run was resumed, and {kept:,} replies date from before it stopped. Another "
            f"{rechecked:,} were asked for afresh, and showed no change of model."
        )
    elif kept:
        yield f"The cache gave {kept:,} replies, with no test that the model is the same."
