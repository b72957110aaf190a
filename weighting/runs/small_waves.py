"""Find the waves that have too few people to be compared, before a run is started."""

from studies.models import Study
from surveys.models import Block

FEWEST_PEOPLE = 30


def small_waves(study: Study) -> list[tuple[str, int]]:
    """Return the name and size of each main wave of under `FEWEST_PEOPLE`.

    A person counts in their first main wave, as in a run. A run may leave out some more.
    """
    waves = list(study.waves.filter(is_pilot=False).order_by("pk"))
    sizes = []
    for place, wave in enumerate(waves):
        earlier = Block.objects.filter(wave__in=waves[:place]).values("respondent")
        own = wave.blocks.filter(respondent__link__exclusion="").exclude(respondent__in=earlier)
        sizes.append((wave.name, own.values("respondent").distinct()[:FEWEST_PEOPLE].count()))
    return [(name, size) for name, size in sizes if size < FEWEST_PEOPLE]
