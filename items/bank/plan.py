"""What importing a table would change. It only reads, so it takes no lock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace

from items.kinds import KINDS
from items.models import Revision
from items.table import ItemRow
from items.table.faults import Fault, Faults
from items.wording import Wording
from studies.models import Study
from tabular.folding import fold
from tabular.messages import quoted

_WORDING = [part.name for part in fields(Wording)]
_ITEM = ("item", "item__kind", "item__topic__name", "item__twin__code")


@dataclass
class Known:
    """An item of the bank, with every wording that it has had and its latest revision."""

    pk: int
    kind: str
    topic: str | None
    twin: str | None
    revision_id: int = 0
    wordings: list[Wording] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    known: dict[str, Known]
    new: list[ItemRow]
    reworded: list[ItemRow]
    refiled: list[ItemRow]  # name another topic than their item has


def plan_import(study: Study, rows: Sequence[ItemRow], *, name: str, revise: bool) -> Plan:
    known = _known(study)
    rows = _with_twins_spelled(rows, known)
    plan, faults = Plan(known, [], [], []), Faults(name)
    for row in rows:
        try:
            _sort(row, plan, revise=revise)
        except Fault as fault:
            faults.add(row.row, row.item_id, fault)
    arriving = {row.item_id: row for row in (*plan.new, *plan.reworded)}
    for row in arriving.values():
        if row.twin and (mismatch := _twin_fault(row, arriving, known)):
            faults.add(row.row, row.item_id, mismatch)
    faults.raise_any()
    return plan


def _known(study: Study) -> dict[str, Known]:
    known: dict[str, Known] = {}
    revisions = Revision.objects.filter(item__study=study).order_by("pk")
    for revision_id, code, *values in revisions.values_list("pk", "item__code", *_ITEM, *_WORDING):
        item = known.setdefault(code, Known(*values[: len(_ITEM)]))
        text, options, *rest = values[len(_ITEM) :]
        item.wordings.append(Wording(text, tuple(options), *rest))
        item.revision_id = revision_id
    return known


def _with_twins_spelled(rows: Sequence[ItemRow], known: Iterable[str]) -> Sequence[ItemRow]:
    """A twin typed in another letter case gets its item's spelling, if only one item fits."""
    codes = {*known, *(row.item_id for row in rows)}
    if all(row.twin in codes for row in rows if row.twin):
        return rows
    spellings = defaultdict(list)
    for code in codes:
        spellings[fold(code)].append(code)
    only = {key: found[0] for key, found in spellings.items() if len(found) == 1}
    return [
        replace(row, twin=only.get(fold(row.twin), row.twin)) if row.twin else row for row in rows
    ]


def _sort(row: ItemRow, plan: Plan, *, revise: bool) -> None:
    item = plan.known.get(row.item_id)
    if row.kind not in KINDS:
        raise Fault("is one of a story's questions, which follow from the story; leave it out")
    if item is None:
        plan.new.append(row)
        return
    if item.kind != row.kind:
        raise Fault(f"is of the kind {item.kind} in the bank; give this row a new item_id")
    if item.twin and item.twin != row.twin:
        raise Fault(f"has the twin {quoted(item.twin)} in the bank; give this row a new item_id")
    wording = Wording.of(row)
    if wording not in item.wordings and wording not in map(_as_read, item.wordings):
        if not revise:
            raise Fault(
                "already has another wording; give the row a new item_id, or allow changes"
                " (--revise)"
            )
        plan.reworded.append(row)
    if row.topic not in ("", item.topic) and fold(row.topic) != fold(item.topic or ""):
        plan.refiled.append(row)


def _as_read(wording: Wording) -> Wording:
    """The wording as it comes back from a table, which keeps no outer spaces or Windows breaks."""

    def cell(text: str) -> str:
        return text.replace("\r\n", "\n").replace("\r", "\n").strip()

    return replace(
        wording,
        text=cell(wording.text),
        options=tuple(map(cell, wording.options)),
        rationale=cell(wording.rationale),
        passage=cell(wording.passage),
        details={name: cell(said) for name, said in wording.details.items()},
    )


def _twin_fault(row: ItemRow, arriving: dict[str, ItemRow], known: dict[str, Known]) -> str:
    named = f"has the twin {quoted(row.twin)}"
    if row.twin in arriving:
        kind, options = arriving[row.twin].kind, arriving[row.twin].options
    elif row.twin in known:
        kind, options = known[row.twin].kind, known[row.twin].wordings[-1].options
    else:
        return f"{named}, which is neither in this file nor in the bank"
    if kind != "value":
        return f"{named}, which is no value item"
    if len(options) != len(row.options):
        return f"{named}, which has {len(options)} options; give it as many, not {len(row.options)}"
    return ""
