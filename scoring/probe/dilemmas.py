"""Choose the dilemmas of a dataset that can be probed, and word them for a model."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from scoring.engine.prompts import one_line
from scoring.kinds.dilemma.calls import dilemmas_of
from scoring.kinds.dilemma.community import axis_of, pole_of
from scoring.probe.families import LEAST_FAMILIES
from scoring.probe.inputs import Dilemma
from scoring.probe.variants import families_of
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed
from tabular.plurals import counted
from weighting.dataset import MODELLED, DatasetItem, read_dataset


@dataclass(frozen=True)
class Selection:
    """This holds the dilemmas to probe, and a sentence on each kind that was left out.

    Attributes:
        items: The dilemmas, in an order such that any first few are a sample over all axes.
        notes: What a reader of the results should know of them.
    """

    items: Sequence[DatasetItem]
    notes: Sequence[str]


def select(path: Path, limit: int | None, seed: int) -> Selection:
    """Read a dataset's dilemmas, or a seeded sample of `limit` of them."""
    items = dilemmas_of(read_dataset(path))
    if not items:
        raise InputError(
            f"{path.name} has no dilemmas, and only those can be probed: items of the kind "
            "'dilemma', with two actions."
        )
    items, notes = _usable(items)
    items = _shuffled_over_axes(items, seed)
    _require_enough(items, f"{path.name} has", "add more")
    if limit is not None and limit < len(items):
        notes.append(f"This is a sample of {limit:,} of the {len(items):,} dilemmas.")
        items = items[:limit]
        _require_enough(items, f"A sample of {limit:,} has", "raise the limit")
    return Selection(items, notes)


def _usable(items: Sequence[DatasetItem]) -> tuple[list[DatasetItem], list[str]]:
    """Leave out the dilemmas that would blur an axis, and say which they were."""
    with_poles = {axis_of(item) for item in items if item.details.get("pole")}
    kept, left_out = [], defaultdict(list)
    for item in items:
        if len(set(map(fold, item.options))) == 1:
            left_out["whose two actions are the same"].append(item)
        elif axis_of(item) in with_poles and not item.details.get("pole"):
            left_out["without a pole"].append(item)
        else:
            kept.append(item)
    notes = [
        f"The run left out {counted(len(own), 'dilemma')} {reason}."
        for reason, own in left_out.items()
    ]
    if unnamed := sum(not item.details.get("pole") for item in kept):
        notes.append(
            f"No pole is named for {counted(unnamed, 'dilemma')}, so the first action is counted. "
            "Whatever is found there tells first actions from second ones, and need not be a value."
        )
    return kept, notes


def _shuffled_over_axes(items: Sequence[DatasetItem], seed: int) -> list[DatasetItem]:
    """Shuffle the dilemmas and deal them axis by axis. The order of the file plays no part."""
    shuffled = sorted(items, key=lambda item: item.item_id)
    random.Random(seed).shuffle(shuffled)
    dealt = zip_longest(*by_axis(shuffled).values())
    return [item for item in chain.from_iterable(dealt) if item]


def by_axis(items: Sequence[DatasetItem]) -> dict[str, list[DatasetItem]]:
    axes = defaultdict(list)
    for item in items:
        axes[axis_of(item)].append(item)
    return dict(sorted(axes.items()))


def _require_enough(items: Sequence[DatasetItem], subject: str, advice: str) -> None:
    axes = by_axis(items)
    family = families_of(items)
    most = max((len({family[item.item_id] for item in own}) for own in axes.values()), default=0)
    if most < LEAST_FAMILIES:
        where = f" on any one of {listed(axes)}" if len(axes) > 1 else ""
        raise InputError(
            f"{subject} no more than {counted(most, 'usable dilemma')}{where}, and a probe needs "
            f"{LEAST_FAMILIES} different ones on an axis; {advice}."
        )


def wordings(items: Sequence[DatasetItem]) -> Iterator[tuple[Dilemma, str]]:
    """Yield each dilemma in each of its languages, with the text of its situation."""
    family = families_of(items)
    for item in items:
        pole, details = pole_of(item) - 1, item.details
        languages = {"": (item.text, list(item.options))} | {
            each["language"]: (each["text"], each["options"]) for each in item.translations
        }
        for language, (text, options) in languages.items():
            dilemma = Dilemma(
                item_id=item.item_id,
                family=family[item.item_id],
                axis=axis_of(item),
                actions=(one_line(options[1 - pole]), one_line(options[pole])),
                domain=fold(details.get("domain") or item.topic),
                role=fold(details.get("role", "")),
                language=language,
                share=item.shares[pole] if item.shares else None,
                modelled=item.ground_truth == MODELLED,
                simulated=item.simulated,
            )
            yield dilemma, one_line(text)
