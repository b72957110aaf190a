"""Take one wave's shares from a dataset, so that a model can be scored against the latest."""

from collections.abc import Sequence
from dataclasses import replace

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed, quoted
from weighting.dataset import MEASURED, DatasetItem

LATEST = "latest"


def at_wave(items: Sequence[DatasetItem], wanted: str) -> list[DatasetItem]:
    """Return the items with the shares of the wave of that name, or of the latest.

    An item that the wave did not answer has none. Subgroups and modelled figures go, since they
    describe all waves together.
    """
    order = {cell["wave"]: cell["order"] for item in items for cell in item.waves}
    names = sorted(order, key=order.__getitem__)
    if not names:
        raise InputError("This dataset has no waves. Weigh the answers by wave to get them.")
    known = {LATEST: names[-1]} | {fold(name): name for name in names}
    if fold(wanted) not in known:
        raise InputError(
            f"This dataset has no wave {quoted(wanted)}: choose from {listed([*names, LATEST])}."
        )
    return [_at_wave(item, known[fold(wanted)]) for item in items]


def _at_wave(item: DatasetItem, wave: str) -> DatasetItem:
    cell = next((each for each in item.waves if each["wave"] == wave), None)
    return replace(
        item,
        shares=tuple(cell["shares"]) if cell else None,
        se=None,
        n=cell["n"] if cell else 0,
        effective_n=cell["effective_n"] if cell else None,
        subgroups=(),
        modelled=(),
        ground_truth=MEASURED,
        wave=wave,
    )
