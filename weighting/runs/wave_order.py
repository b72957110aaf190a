"""Put a study's waves in order of time, which is not the order in which imports were made."""

from django.db.models import Min

from studies.models import Study


def waves_in_order(study: Study) -> list[str]:
    """Return the names of the study's own waves as they were added, with imports placed by date.

    An import that states no dates counts from the day on which it was made.
    """
    stated = dict(study.answer_imports.values_list("link__wave", "fielded_from"))
    waves = study.waves.annotate(first=Min("links__respondents__joined_on")).order_by("pk")
    began, latest = [], ""
    for pk, name, first in waves.values_list("pk", "name", "first"):
        day = first.isoformat() if first else ""
        if pk not in stated:
            # Someone from a pilot brings their earlier day of joining to a later wave.
            day = latest = max(day, latest)
        began.append((stated.get(pk) or day, pk, name))
    return [name for _, _, name in sorted(began)]
