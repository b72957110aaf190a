"""Draw a sample, and rate it blind."""

import random
from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from items import access
from items.models import Item
from items.oversight.models import Pick, Rating, Sample
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Study, User

MOST_ITEMS = 1_000


def unrated(editor: User) -> QuerySet[Pick]:
    """Return what open samples still ask of the editor, in the order in which everyone rates."""
    rated = Exists(Rating.objects.filter(pick=OuterRef("pk"), editor=editor))
    picks = Pick.objects.filter(~rated, sample__editors=editor, sample__is_closed=False)
    return picks.order_by("sample", "position")


@transaction.atomic
def draw(
    *,
    study: Study,
    size: int,
    editors: Collection[User],
    seed: int,
    by: User,
    kind: str = "",
    only_drafts: bool = False,
) -> Sample:
    """Draw a simple random sample of present wordings. One seed on one bank gives one sample."""
    access.OVERSEE.require(by, study)
    Study.lock(study.pk)
    asked = {"size": size, "kind": kind, "only_drafts": only_drafts}
    if earlier := study.samples.filter(seed=seed).first():
        is_same = all(getattr(earlier, name) == value for name, value in asked.items())
        if is_same and set(earlier.editors.all()) == set(editors):
            return earlier
        raise Refused(f"{earlier} was drawn with the seed {seed}; choose another seed.")
    if len(set(editors)) < 2 or not set(editors) <= set(access.editors_of(study)):
        raise Refused("Choose at least two of this study’s editors or subject experts.")
    if not 2 <= size <= MOST_ITEMS:
        raise Refused(f"A sample holds from 2 to {MOST_ITEMS:,} items.")
    items = study.items.filter(kind=kind) if kind else study.items.all()
    if only_drafts:
        items = items.filter(status=Item.Status.DRAFT)
    revisions = list(items.order_by("pk").values_list("current_revision", flat=True))
    if len(revisions) < size:
        raise Refused(f"There are only {len(revisions):,} such items; draw a smaller sample.")
    sample = study.samples.create(number=study.samples.count() + 1, seed=seed, **asked)
    sample.editors.set(editors)
    Pick.objects.bulk_create(
        Pick(sample=sample, position=position, revision_id=revision)
        for position, revision in enumerate(random.Random(seed).sample(revisions, size), start=1)
    )
    audit.record("sample.drawn", sample, study=study, by=by, items=size, seed=seed)
    return sample


@transaction.atomic
def rate(*, pick: Pick, verdict: str, by: User) -> None:
    """Store an editor's rating of one item in a sample.

    An editor can change a rating until their last, after which they may hear the results.
    """
    access.REVIEW.require(by, pick.sample.study)
    sample = _lock(pick.sample)
    if verdict not in Rating.Verdict.values:
        raise Refused("Choose one of the three ratings.")
    if not sample.editors.contains(by):
        raise Refused(f"You are not among the editors of {str(sample).lower()}.")
    if pick.ratings.filter(editor=by, verdict=verdict).exists():
        return
    if sample.is_closed:
        raise Refused(f"{sample} is closed, and takes no more ratings.")
    if not unrated(by).filter(sample=sample).exists():
        raise Refused(f"You have finished {str(sample).lower()}, so your ratings stand.")
    pick.ratings.update_or_create(editor=by, defaults={"verdict": verdict})
    # Without the verdict, since a lead reads the audit trail and may be rating too.
    audit.record("sample.rated", pick, study=sample.study, by=by)


@transaction.atomic
def unrate(*, pick: Pick, by: User) -> None:
    """Undo an editor's rating. Their last can be undone too, until someone reads the results."""
    access.REVIEW.require(by, pick.sample.study)
    sample = _lock(pick.sample)
    if (own := pick.ratings.filter(editor=by).first()) is None:
        return
    if sample.is_closed:
        raise Refused(f"{sample} is closed, so its ratings stand.")
    if own.is_reported:
        raise Refused(
            f"The results of {str(sample).lower()} have been read, so your ratings stand."
        )
    own.delete()
    audit.record("sample.rating_undone", pick, study=sample.study, by=by)


def note_reading(sample: Sample) -> None:
    """Fix the ratings of those who have finished, since they may now hear of the results."""
    ratings = Rating.objects.filter(pick__sample=sample)
    finished = ratings.values("editor").annotate(given=Count("pk")).filter(given=sample.size)
    ratings.filter(editor__in=finished.values("editor"), is_reported=False).update(is_reported=True)


@transaction.atomic
def excuse(*, sample: Sample, editor: User, by: User) -> None:
    """Go on without an editor who will not finish. One who has finished cannot be left out."""
    access.OVERSEE.require(by, sample.study)
    sample = _lock(sample)
    if not sample.editors.contains(editor):
        return
    if Rating.objects.filter(pick__sample=sample, editor=editor).count() == sample.size:
        raise Refused(f"{editor} has finished, so their ratings count.")
    if sample.editors.count() <= 2:
        raise Refused("Agreement needs two editors; close the sample instead.")
    sample.editors.remove(editor)
    audit.record("sample.editor_excused", sample, study=sample.study, by=by, editor=str(editor))


@transaction.atomic
def close(*, sample: Sample, by: User) -> None:
    """Close a sample, so that it takes no more ratings."""
    access.OVERSEE.require(by, sample.study)
    if Sample.objects.filter(pk=sample.pk, is_closed=False).update(is_closed=True):
        audit.record("sample.closed", sample, study=sample.study, by=by)


@transaction.atomic
def readmit(*, sample: Sample, editor: User, by: User) -> None:
    """Undo going on without an editor. The ratings that they gave count again."""
    access.OVERSEE.require(by, sample.study)
    sample = _lock(sample)
    if sample.editors.contains(editor):
        return
    if not excused(sample).contains(editor):
        raise Refused(f"{editor} was not left out of {str(sample).lower()}.")
    _require_blind(sample, [editor])
    sample.editors.add(editor)
    audit.record("sample.editor_readmitted", sample, study=sample.study, by=by, editor=str(editor))


def excused(sample: Sample) -> QuerySet[User]:
    """Return the study's editors without whom the sample went on."""
    trail = sample.study.audit_trail.filter(action="sample.editor_excused", subject=str(sample))
    names = [entry.detail["editor"] for entry in trail]
    editors = access.editors_of(sample.study).exclude(pk__in=sample.editors.all())
    return editors.filter(pk__in=[each.pk for each in editors if str(each) in names])


@transaction.atomic
def reopen(*, sample: Sample, by: User) -> None:
    """Undo the closing of a sample."""
    access.OVERSEE.require(by, sample.study)
    if Sample.objects.filter(pk=sample.pk, is_closed=True).update(is_closed=False):
        editors = sample.editors.all()
        _require_blind(sample, [each for each in editors if unrated(each).filter(sample=sample)])
        audit.record("sample.reopened", sample, study=sample.study, by=by)


def _require_blind(sample: Sample, editors: Collection[User]) -> None:
    """Refuse to ask more ratings of a lead, to whom the results were open in the meantime."""
    for editor in editors:
        if access.OVERSEE.admits(roles_of(editor, sample.study)):
            raise Refused(
                f"{editor} is a lead and could read the results, so they can no longer rate this"
                " sample blind. Draw a new one."
            )


def _lock(sample: Sample) -> Sample:
    return Sample.objects.select_for_update().get(pk=sample.pk)
