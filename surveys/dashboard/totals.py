"""Count live totals by link, and how far people get.

Nothing here looks at demographics' contents.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from studies.models import Study
from surveys import finished_blocks
from surveys.models import Answer, Block, Link, Respondent

BLOCKS_SHOWN = (1, 2, 3, 4, 5, 10, 20, 30, 50, 100)
GIVEN = [status for status in Answer.Status if status != Answer.Status.PENDING]


@dataclass(frozen=True)
class Totals:
    consented: int = 0
    described: int = 0
    answering: int = 0
    simulated: int = 0
    finished: Counter[int] = field(default_factory=Counter)  # blocks, by their number

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    @property
    def blocks(self) -> int:
        return self.finished.total()

    @property
    def steps(self) -> list[tuple[str, int]]:
        """Return the steps from consent onward, each with the number of people who reached it."""
        furthest = max(self.finished, default=1)
        return [
            ("Consented", self.consented),
            ("Passed the demographics", self.described),
            ("Gave a first answer", self.answering),
            *((f"Finished block {n}", self.finished[n]) for n in BLOCKS_SHOWN if n <= furthest),
        ]


def answering(study: Study) -> QuerySet[Respondent]:
    """Find the people who have given at least one answer."""
    return study.respondents.filter(_has_answered())


def _has_answered() -> Q:
    given = Answer.objects.filter(respondent=OuterRef("pk"), status__in=GIVEN)
    # A held place implies an answer, which spares most of the look-ups.
    return Q(place=Respondent.Place.HELD) | Q(Exists(given))


def by_link(study: Study) -> dict[Link, Totals]:
    """Count each link's people by how far they got, with their finished blocks."""
    counted = study.respondents.values_list("link").annotate(
        consented=Count("pk"),
        described=Count("pk", filter=Q(demographics__isnull=False)),
        answering=Count("pk", filter=_has_answered()),
        invented=Count("pk", filter=Q(simulated=True)),
    )
    people = {link: counts for link, *counts in counted}
    finished = finished_blocks.by_link(study.respondents.all())
    links = (
        Link.objects.filter(wave__study=study).select_related("wave__study").order_by("wave", "pk")
    )
    return {
        link: replace(Totals(*people.get(link.pk, ())), finished=finished[link.pk])
        for link in links
    }


def stops(links: list[Link]) -> list[tuple[int, int]]:
    """Count unfinished blocks by the last question saved, which is 0 where there was none."""
    left = Block.objects.filter(respondent__link__in=links, is_finished=False, lease=None)
    furthest = Max("answers__position", filter=Q(answers__status__in=GIVEN), default=0)
    counts = Counter(last for _, last in left.values_list("pk").annotate(last=furthest))
    return [(position, counts[position]) for position in range(max(counts, default=-1) + 1)]
