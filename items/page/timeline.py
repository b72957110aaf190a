"""Tell an item's whole history in one timeline, with each undoing beside what it undid.

Blind ratings are never in it, since an editor who has yet to rate the item may read it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter

from django.urls import reverse

from items import access
from items.bank import moves
from items.drafting.models import Run
from items.editor.services import WRITTEN_BY_STAFF
from items.models import Item, Revision
from items.oversight import samples
from items.oversight.models import Pick
from items.page.models import Act, Batch
from items.review import undo
from items.review.changes import Piece, changes
from items.review.models import Comment, Review, Step
from items.similar import decisions as pairs
from items.translations import services as translating
from items.translations.languages import LANGUAGES
from items.translations.models import Translation
from studies.access import StaffRequest
from studies.models import User

# An import writes its audit entry once all its rows are stored.
_LONGEST_IMPORT = timedelta(minutes=10)


@dataclass(frozen=True)
class Entry:
    """Hold one thing that happened to an item."""

    at: datetime
    what: str
    by: User | None
    note: str = ""
    remark: str = ""
    faults: str = ""
    tone: str = ""
    changes: dict[str, list[Piece]] = field(default_factory=dict)
    links: tuple[tuple[str, str], ...] = ()
    undone_by: User | None = None
    undone_at: datetime | None = None
    undo_url: str = ""  # if the reader can undo it
    bar: str = ""  # why they cannot


_TONES = {"approve": "success", "reject": "error", "send_back": "warning"}


def timeline(request: StaffRequest, item: Item) -> list[Entry]:
    """Return all that happened to an item, oldest first, as this reader may see and undo it."""
    revisions = list(item.revisions.select_related("author").order_by("number"))
    comments = Comment.objects.filter(revision__item=item).select_related("author")
    entries = [
        *_reviews_and_steps(request, item, revisions),
        *(Entry(each.created_at, "Commented", each.author, remark=each.text) for each in comments),
        *_acts(request, item),
        *_translations(request, item),
        *_samples(request, item),
    ]
    return [_origin(item, revisions[0]), *sorted(entries, key=attrgetter("at"))]


def _origin(item: Item, first: Revision) -> Entry:
    slug, links = item.study.slug, []
    if item.source:
        links.append((f"Source: {item.source}", reverse("source", args=[slug, item.source_id])))
    if run := Run.objects.filter(items=item).select_related("study", "job").order_by("pk").first():
        links.append((str(run), run.get_absolute_url()))
    entry = Entry(first.created_at, "Added", first.author, item.provenance, links=tuple(links))
    if item.model:
        prompt = f"prompt {item.prompt_version}" if item.prompt_version else ""
        return replace(entry, what=f"Drafted by the model {item.model}", by=None, note=prompt)
    imports = item.study.audit_trail.filter(
        action="items.imported",
        actor=first.author,
        at__range=(first.created_at, first.created_at + _LONGEST_IMPORT),
    )
    if item.provenance == WRITTEN_BY_STAFF:
        return replace(entry, what="Written", note="")
    if name := imports.order_by("pk").values_list("subject", flat=True).first():
        return replace(entry, what=f"Imported from {name}")
    return entry


def _reviews_and_steps(
    request: StaffRequest, item: Item, revisions: list[Revision]
) -> Iterator[Entry]:
    by_key = {revision.pk: revision for revision in revisions}
    found = item.steps.select_related("by", "undone_by", "review__editor", "assignee")
    steps = list(found.prefetch_related("batches__study").order_by("pk"))
    # Steps are undone from the last, so only that one is asked about.
    last = [step for step in steps if not step.is_undone and step.action != Step.Action.SKIP][-1:]
    for step in steps:
        entry = _review(step.review) if step.review else _step(step)
        if step.rewords:
            old, new = by_key[step.before["current_revision_id"]], by_key[step.revision_id]
            note = ", ".join(filter(None, [f"revision {new.number}", entry.note]))
            changed = changes(old.wording, new.wording)
            entry = replace(entry, what=step.summary.capitalize(), note=note, changes=changed)
        if step in last:
            bar = undo.obstacle(step=step, user=request.user, roles=request.roles)
            entry = _undoable(entry, bar, reverse("step-undo", args=[item.study.slug, step.pk]))
        links = _links_to(step.batches.all())
        yield replace(entry, links=links, undone_by=step.undone_by, undone_at=step.undone_at)
    # An earlier release stored no steps.
    made = {step.revision_id for step in steps if step.rewords}
    for old, new in pairwise(revisions):
        if new.pk not in made:
            changed = changes(old.wording, new.wording)
            yield Entry(
                new.created_at, "Reworded", new.author, f"revision {new.number}", changes=changed
            )
    stepless = Review.objects.filter(revision__item=item, step=None).select_related("editor")
    yield from map(_review, stepless)


def _review(review: Review) -> Entry:
    note = review.get_round_display() + (", as a subject expert" if review.as_expert else "")
    fails = "Fails the checks" if len(review.faults) > 1 else "Fails the check"
    faults = f"{'Mended' if review.edited else fails}: {', '.join(review.faults)}"
    return Entry(
        review.created_at,
        review.get_decision_display(),
        review.editor,
        note,
        remark=review.comment,
        faults=faults if review.faults else "",
        tone=_TONES[review.decision],
    )


def _step(step: Step) -> Entry:
    what = step.get_action_display()
    if step.action == Step.Action.ASSIGN:
        what = f"Assigned to {step.assignee}" if step.assignee else "Released to every editor"
    return Entry(step.created_at, what, step.by)


def _acts(request: StaffRequest, item: Item) -> Iterator[Entry]:
    reader, roles = request.user, request.roles
    for act in item.acts.select_related("by", "undone_by", "batch__study").order_by("pk"):
        entry = Entry(
            act.created_at,
            act.summary,
            act.by,
            links=_links_to([act.batch] if act.batch else []),
            undone_by=act.undone_by,
            undone_at=act.undone_at,
        )
        if act.kind == Act.Kind.MOVE and not act.is_undone:
            address = reverse("item-move-undo", args=[item.study.slug, item.pk, act.pk])
            entry = _undoable(entry, moves.obstacle(act=act, user=reader, roles=roles), address)
        elif act.kind == Act.Kind.KEEP and not act.is_undone:
            pair = item.study.similar_pairs.get(pk=act.keys["pair"])
            address = reverse("similar-undo", args=[item.study.slug, pair.pk])
            entry = _undoable(entry, pairs.bar_to_undoing(pair, reader, roles), address)
        yield entry


def _translations(request: StaffRequest, item: Item) -> Iterator[Entry]:
    found = Translation.objects.filter(revision__item=item)
    for each in found.select_related("author", "approval__editor", "revision__item"):
        name = LANGUAGES[each.language].name
        what = (
            f"Translation into {name} imported" if each.is_imported else f"Translated into {name}"
        )
        note = f"of revision {each.revision.number}"
        yield Entry(each.created_at, what, each.author, note, remark=each.text)
        if each.is_approved:
            approval, what = each.approval, translating.approval_summary(each)
            entry = Entry(approval.created_at, what, approval.editor, tone="success")
            bar = translating.bar_to_undoing(approval, request.user, request.roles)
            yield _undoable(
                entry, bar, reverse("translation-undo", args=[item.study.slug, each.pk])
            )


def _samples(request: StaffRequest, item: Item) -> Iterator[Entry]:
    """Tell a lead of the samples that hold the item, unless they still have to rate one blind."""
    if not access.OVERSEE.admits(request.roles):
        return
    picks = Pick.objects.filter(revision__item=item).select_related("sample__study")
    for pick in picks.exclude(sample__in=samples.unrated(request.user).values("sample")):
        link = (str(pick.sample), pick.sample.get_absolute_url())
        yield Entry(pick.sample.created_at, "Drawn for blind rating", None, links=(link,))


def _undoable(entry: Entry, bar: str, address: str) -> Entry:
    return replace(entry, bar=bar, undo_url="" if bar else address)


def _links_to(batches: Iterable[Batch]) -> tuple[tuple[str, str], ...]:
    sizes = ((batch, batch.parts.count()) for batch in batches)
    return tuple(
        (f"One of {size:,} in a bulk action", batch.get_absolute_url())
        for batch, size in sizes
        if size > 1
    )
