"""Import items from a table. All the slow work comes before the one transaction that writes.

Planning what a table would change only reads, so it takes no lock.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from django.db import transaction

from items import access
from items.bank import moves
from items.kinds import KINDS
from items.kinds.base import SCALE
from items.models import Item, Revision
from items.new_items import NewItem, store_items, unsaved_item
from items.option_marks import slide
from items.review import decisions, steps
from items.sources.models import Source
from items.table import ItemRow, read_items
from items.table.options import Fault, Faults
from items.topics.names import topics_named
from items.wording import Wording
from studies import audit
from studies.models import Study, User
from tabular.errors import InputError
from tabular.label_match import fold, fold_code
from tabular.messages import listed, quoted
from tabular.plurals import counted
from tabular.steps import steps as counted_steps

_WORDING = [part.name for part in fields(Wording)]
_ITEM = ("item", "item__kind", "item__topic__name", "item__twin__code")

# Each is written row by row, while respondents' saves wait.
MOST_TOPICS = 5_000
MOST_CHANGED = 250


@dataclass
class Known:
    """This is an item of the bank, with every wording that it has had and its latest revision."""

    pk: int
    kind: str
    topic: str | None
    twin: str | None
    revision_id: int = 0
    wordings: list[Wording] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    """A plan sorts a table's rows by what importing them would change."""

    known: dict[str, Known]
    new: list[ItemRow]
    reworded: list[ItemRow]
    refiled: list[ItemRow]  # name another topic than their item has


def plan_import(study: Study, rows: Sequence[ItemRow], *, name: str, revise: bool) -> Plan:
    """Work out what the rows would change, or raise an error that names the wrong ones."""
    known = _known(study)
    rows = _with_twins_spelled(rows, known)
    plan, faults = Plan(known, [], [], []), Faults(name)
    for row in rows:
        try:
            _sort(row, plan, revise=revise)
        except Fault as fault:
            faults.add(row.row, row.name, fault)
    arriving = {row.item_id: row for row in (*plan.new, *plan.reworded)}
    for row in arriving.values():
        if row.twin and (mismatch := _twin_fault(row, arriving, known)):
            faults.add(row.row, row.name, mismatch)
    faults.raise_any()
    return plan


def _known(study: Study) -> dict[str, Known]:
    known: dict[str, Known] = {}
    revisions = Revision.objects.filter(item__study=study).order_by("pk")
    revisions = revisions.exclude(pk__in=steps.undone_wordings())
    for revision_id, code, *values in revisions.values_list("pk", "item__code", *_ITEM, *_WORDING):
        item = known.setdefault(code, Known(*values[: len(_ITEM)]))
        text, options, *rest = values[len(_ITEM) :]
        item.wordings.append(Wording(text, tuple(options), *rest))
        item.revision_id = revision_id
    return known


def _with_twins_spelled(rows: Sequence[ItemRow], known: Iterable[str]) -> Sequence[ItemRow]:
    """Give a twin in another letter case, or 7.0 for 7, the spelling of the one item that fits."""
    codes = {*known, *(row.item_id for row in rows)}
    if all(row.twin in codes for row in rows if row.twin):
        return rows
    spellings = defaultdict(list)
    for code in codes:
        spellings[fold_code(code)].append(code)
    only = {key: found[0] for key, found in spellings.items() if len(found) == 1}
    return [
        replace(row, twin=only.get(fold_code(row.twin), row.twin)) if row.twin else row
        for row in rows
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
        if slid := slide(KINDS[row.kind], item.wordings, wording, row.mark_as_written):
            raise Fault(slid)
        plan.reworded.append(row)
    if row.topic not in ("", item.topic) and fold(row.topic) != fold(item.topic or ""):
        plan.refiled.append(row)


def _as_read(wording: Wording) -> Wording:
    """Return the wording as a table gives it back, without outer spaces or Windows breaks."""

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


@dataclass(frozen=True)
class Imported:
    """This counts what an import did. As text, it is the message for the user."""

    added: int
    revised: int
    unchanged: int
    moved: int = 0
    not_moved: int = 0
    without_source: int = 0
    given_scale: int = 0
    new_topics: tuple[str, ...] = field(default=(), compare=False)
    new_ids: range = field(default=range(0), compare=False)

    def __str__(self) -> str:
        others = {
            "reworded": self.revised,
            "moved to another topic": self.moved,
            "unchanged": self.unchanged,
        }
        rest = "".join(f", {count:,} {what}" for what, count in others.items() if count)
        said = f"Items: {self.added:,} added as drafts{rest}."
        if self.new_topics:
            said += f" New topics: {listed(self.new_topics)}."
        if self.given_scale:
            said += (
                f" {counted(self.given_scale, 'statement')} had no options, and got the five from"
                f" {SCALE[0]} to {SCALE[-1]}."
            )
        if self.not_moved:
            said += (
                f" Kept in their topic, though the table names another: {self.not_moved:,}."
                " To move them, allow changes (--revise)."
            )
        if self.without_source:
            said += (
                " Added without a source, since their source_title is not that of exactly one"
                f" source in the study: {self.without_source:,}."
            )
        return said


def import_items(
    *, study: Study, path: Path, by: User | None, name: str | None = None, revise: bool = False
) -> Imported:
    """Add a table's new items as drafts, all or none.

    A row that matches any wording an item has had is left alone, so that importing a file again
    never undoes an editor's work. Another wording or topic for a known item needs `revise`.
    """
    access.WRITE.require(by, study)
    name = name or path.name
    rows = read_items(path, name=name, drafts=True)
    if len({row.topic for row in rows} - {""}) > MOST_TOPICS:
        raise InputError(f"{name} names more than the limit of {MOST_TOPICS:,} topics.")
    known_topics = set(study.topics.values_list("name", flat=True))
    while True:
        plan = plan_import(study, rows, name=name, revise=revise)
        moved = plan.refiled if revise else []
        changed = len({row.item_id for row in (*plan.reworded, *moved)})
        if changed > MOST_CHANGED:
            raise InputError(
                f"{name} changes {changed:,} items of the bank, and one table may change"
                f" {MOST_CHANGED:,}; split it."
            )
        drafts = _drafts(study, plan, by)
        if not (drafts or changed) or _apply(study, plan, drafts, moved, name=name, by=by):
            break
    return Imported(
        added=len(drafts),
        revised=len(plan.reworded),
        unchanged=len(rows) - len(drafts) - changed,
        moved=len(moved),
        not_moved=len(plan.refiled) - len(moved),
        without_source=sum(bool(row.source_title) for row in plan.new)
        - sum(bool(item.source_id) for item in drafts),
        given_scale=sum(not row.has_own_options for row in (*plan.new, *plan.reworded)),
        new_topics=tuple(
            name for name in study.topics.values_list("name", flat=True) if name not in known_topics
        ),
        new_ids=range(drafts[0].pk, drafts[-1].pk + 1) if drafts else range(0),
    )


def _drafts(study: Study, plan: Plan, by: User | None) -> list[Item]:
    sources = _sources_titled(study, {row.source_title for row in plan.new} - {""})
    drafts = {}
    for row in counted_steps(plan.new, "new item"):
        new = NewItem(
            row.kind,
            Wording.of(row),
            code=row.item_id,
            provenance=row.provenance,
            source=sources.get(row.source_title),
            model=row.model,
            prompt_version=row.prompt_version,
        )
        drafts[row.item_id] = unsaved_item(study, new, by)
    for row in plan.new:
        if row.twin in drafts:
            drafts[row.item_id].twin = drafts[row.twin]
        elif row.twin:
            drafts[row.item_id].twin_id = plan.known[row.twin].pk
    return list(drafts.values())


def _sources_titled(study: Study, titles: set[str]) -> dict[str, Source]:
    bearers = defaultdict(list)
    for pk, title in study.sources.values_list("pk", "title") if titles else []:
        bearers[fold(title)].append(pk)
    keys = {title: found[0] for title in titles if len(found := bearers[fold(title)]) == 1}
    sources = study.sources.in_bulk(keys.values())
    return {title: sources[pk] for title, pk in keys.items()}


@transaction.atomic
def _apply(
    study: Study,
    plan: Plan,
    drafts: list[Item],
    moved: Sequence[ItemRow],
    *,
    name: str,
    by: User | None,
) -> bool:
    """Write the plan. Return False, with nothing written, if a new id was taken meanwhile."""
    Study.lock(study.pk)
    newest = max((item.pk for item in plan.known.values()), default=0)
    since = set(study.items.filter(pk__gt=newest).values_list("code", flat=True))
    if not since.isdisjoint(item.code for item in drafts):
        return False
    topics = topics_named(study, (row.topic for row in (*plan.new, *moved)))
    for row in plan.reworded:
        seen = Revision.objects.get(pk=plan.known[row.item_id].revision_id)
        decisions.revise(revision=seen, wording=Wording.of(row), by=by)
    moves.refile({plan.known[row.item_id].pk: topics[row.topic] for row in moved}, by=by)
    for row, item in zip(plan.new, drafts, strict=True):
        item.topic = topics.get(row.topic)
    store_items(study=study, items=drafts, by=by)
    counts = {"added": len(drafts), "reworded": len(plan.reworded), "moved": len(moved)}
    audit.record("items.imported", name, study=study, by=by, **counts)
    return True
