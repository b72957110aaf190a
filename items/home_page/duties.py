"""Count the decisions on sources and items that wait on a person or on a colleague."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from items import access
from items.kinds import TRANSLATED
from items.models import Item
from items.oversight import samples
from items.oversight.models import Pick
from items.review import queue, stranded
from items.similar.models import Pair
from items.sources.models import Arrival, Article, has_topic
from items.topics import coverage
from items.topics.models import Suggestion, Topic
from items.translations.models import Translation
from items.translations.progress import State as Translated
from studies import waiting
from studies.access import MANAGE_STAFF, StaffRequest
from studies.home import colleagues, steps
from studies.models import Role

Status = Item.Status


def in_lanes(request: StaffRequest, *lanes: Item.Lane) -> QuerySet[Item]:
    return request.study.items.filter(lane__in=lanes, is_held=False)


# What waits on a person


@waiting.add(
    "Settle 1 dispute",
    "Settle {count} disputes",
    why="The editors disagree on the item, or it was sent back with nobody to go to. You decide.",
    tab="disputes",
    rule=access.OVERSEE,
    order=10,
)
def disputes(request: StaffRequest) -> QuerySet[Item]:
    return request.study.items.filter(status=Status.DISPUTED)


@waiting.add(
    "Find a reviewer for 1 item",
    "Find a reviewer for {count} items",
    why="None of the present staff can give the second approval. Add another editor, or a subject "
    "expert for knowledge items.",
    tab="staff",
    rule=MANAGE_STAFF,
    order=11,
)
def without_a_reviewer(request: StaffRequest) -> QuerySet[Item]:
    return stranded.short_of_staff(request.study)


@waiting.add(
    "Add a subject expert",
    why="Themes wait to be vetted, and the study has nobody to do it.",
    tab="staff",
    rule=MANAGE_STAFF,
    order=steps.FIRST_ORDER + 2,
)
def missing_expert(request: StaffRequest) -> int:
    has_one = any(each.role == Role.EXPERT for each in colleagues.memberships(request))
    return int(not has_one and themes(request).exists())


@waiting.add(
    "Vet 1 theme",
    "Vet {count} themes",
    why="Look over each theme and its sources, and vouch for it. Until you do, a model drafts "
    "no knowledge items for it.",
    tab="topic-coverage",
    rule=access.VET,
    order=20,
    page=lambda request, found: found.earliest("name").get_absolute_url(),
)
def themes(request: StaffRequest) -> QuerySet[Topic]:
    return coverage.unvetted_themes(request.study)


@waiting.add(
    "Review 1 item",
    "Review {count} items",
    why="Read each as a respondent would, then approve, revise or reject it. Those nearest to "
    "approval come first.",
    tab="review",
    rule=access.REVIEW,
    order=21,
)
def reviews(request: StaffRequest) -> int:
    return queue.left(study=request.study, editor=request.user)


@waiting.add(
    "Rate 1 item blind",
    "Rate {count} items blind",
    why="The lead is measuring how far editors agree. Your ratings change no item.",
    tab="rate-next",
    rule=access.REVIEW,
    order=22,
)
def ratings(request: StaffRequest) -> QuerySet[Pick]:
    return samples.unrated(request.user).filter(sample__study=request.study)


def _unapproved(request: StaffRequest, language: str) -> QuerySet[Translation]:
    """Find colleagues' latest translations of approved wordings that lack their approval."""
    own = Translation.objects.filter(language=language)
    # As a join, this would be read from the items, of which a study can have far more.
    is_fielded = request.study.items.filter(
        pk=OuterRef("revision__item"), current_revision=OuterRef("revision"), status=Status.APPROVED
    )
    return own.filter(
        Exists(is_fielded),
        ~Exists(own.filter(revision=OuterRef("revision"), number__gt=OuterRef("number"))),
        ~Q(author=request.user),
        approval=None,
    )


def _untranslated(request: StaffRequest, language: str) -> QuerySet[Item]:
    done = Translation.objects.filter(revision=OuterRef("current_revision"), language=language)
    return request.study.items.filter(~Exists(done), status=Status.APPROVED, kind__in=TRANSLATED)


@waiting.once_a_request
def _unapproved_by_language(request: StaffRequest) -> dict[str, int]:
    languages = request.study.other_languages
    return {code: waiting.counted(_unapproved(request, code)) for code in languages}


@waiting.once_a_request
def _untranslated_by_language(request: StaffRequest) -> dict[str, int]:
    languages = request.study.other_languages
    return {code: waiting.counted(_untranslated(request, code)) for code in languages}


def _next_translation(request: StaffRequest, counts: dict[str, int], state: Translated) -> str:
    arguments = [request.study.slug, max(counts, key=counts.__getitem__)]
    return reverse("translation-next", args=arguments, query={"state": state})


@waiting.add(
    "Approve 1 translation",
    "Approve {count} translations",
    why="Nobody sees a translation until someone other than its author has approved it.",
    tab="translations",
    rule=access.REVIEW,
    order=23,
    page=lambda request, _: _next_translation(
        request, _unapproved_by_language(request), Translated.WAITING
    ),
)
def translations_to_approve(request: StaffRequest) -> int:
    return sum(_unapproved_by_language(request).values())


@waiting.add(
    "Translate 1 item",
    "Translate {count} items",
    why="These approved items have no wording yet in another of the study’s languages.",
    tab="translations",
    rule=access.REVIEW,
    order=200,
    page=lambda request, _: _next_translation(
        request, _untranslated_by_language(request), Translated.MISSING
    ),
)
def translations_to_write(request: StaffRequest) -> int:
    return sum(_untranslated_by_language(request).values())


@waiting.add(
    "Decide on 1 pair of near-duplicates",
    "Decide on {count} pairs of near-duplicates",
    why="Two items say nearly the same. Keep both, or reject one.",
    tab="similar",
    rule=access.WRITE,
    order=201,
)
def near_duplicates(request: StaffRequest) -> QuerySet[Pair]:
    return Pair.objects.filter(study=request.study).undecided()


@waiting.add(
    "Accept or dismiss 1 article",
    "Accept or dismiss {count} articles",
    why="The community’s outlets list them, and they match the study’s topics. Those that you "
    "accept become sources.",
    tab="outlets",
    rule=access.CURATE,
    order=steps.FIRST_ORDER + 24,
    page=lambda request, _: reverse("articles", args=[request.study.slug]),
)
def articles(request: StaffRequest) -> QuerySet[Article]:
    return request.study.articles.filter(has_topic(), status=Article.Status.OPEN)


@waiting.add(
    "Accept or dismiss 1 suggested topic",
    "Accept or dismiss {count} suggested topics",
    why="These phrases recur in the sources, and might make topics.",
    tab="topic-suggestions",
    rule=access.CURATE,
    order=202,
)
def suggestions(request: StaffRequest) -> QuerySet[Suggestion]:
    return request.study.suggestions.filter(status=Suggestion.Status.OPEN)


@waiting.add(
    "Retry or dismiss 1 source that could not be read",
    "Retry or dismiss {count} sources that could not be read",
    why="Each one says what went wrong.",
    tab="sources",
    rule=access.CURATE,
    order=203,
    page=lambda request, _: reverse("source-arrivals", args=[request.study.slug]),
)
def unread_sources(request: StaffRequest) -> QuerySet[Arrival]:
    return request.study.arrivals.filter(Q(status=Arrival.Status.FAILED) | Arrival.stalled())


# What waits on a colleague


@colleagues.add(
    "1 dispute to settle", "{count} disputes to settle", by=access.OVERSEE, seen_by=access.READ
)
def disputes_for_the_lead(request: StaffRequest) -> QuerySet[Item] | int:
    return 0 if access.OVERSEE.admits(request.roles) else disputes(request)


@colleagues.add(
    "1 item to review", "{count} items to review", by=access.REVIEW, seen_by=access.READ
)
def reviews_for_others(request: StaffRequest) -> QuerySet[Item]:
    """Find what editors have to review. For an editor, that is what they have approved once."""
    if access.REVIEW.admits(request.roles):
        second = in_lanes(request, Item.Lane.SECOND_EDITOR)
        return second.filter(assignee=None, first_editor=request.user)
    return in_lanes(request, Item.Lane.ASSIGNEE, Item.Lane.SECOND_EDITOR, Item.Lane.ANY_EDITOR)


@colleagues.add(
    "1 knowledge item to review",
    "{count} knowledge items to review",
    by=access.VET,
    seen_by=access.READ,
)
def reviews_for_an_expert(request: StaffRequest) -> QuerySet[Item] | int:
    return 0 if access.VET.admits(request.roles) else in_lanes(request, Item.Lane.EXPERT)


@colleagues.add("1 theme to vet", "{count} themes to vet", by=access.VET, seen_by=access.READ)
def themes_for_an_expert(request: StaffRequest) -> QuerySet[Topic] | int:
    return 0 if access.VET.admits(request.roles) else themes(request)
