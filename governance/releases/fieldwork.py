"""Say when and by whom the answers behind a release were gathered."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from studies.models import Study
from surveys import keys
from weighting.imports import field_dates
from weighting.imports.models import Import
from weighting.runs.membership import Membership
from weighting.runs.models import Run

# A source of answers. `key` names its import, and is None for the study's own survey. `first` and
# `last` are ISO dates of any precision, and empty where nobody knows them.
Source = dict[str, Any]


def sources_of(run: Run, people: Membership) -> tuple[list[Source], np.ndarray]:
    """Return the sources of a run's answers, and mark which of its people were imported."""
    stored = run.study.respondents.values_list(
        "pk", "simulated", "link__answer_import", "joined_on"
    )
    found = {keys.exported_id(pk, simulated=own): rest for pk, own, *rest in stored}
    weighed = [found[each] for each in people.ids if each in found]
    months = [f"{joined:%Y-%m}" for made, joined in weighed if made is None]
    own = [{"key": None, "source": "", "first": min(months), "last": max(months)}] if months else []
    used = {made for made, _ in weighed}
    imports = [
        _of_import(made)
        for made in run.study.answer_imports.defer("reading").order_by("pk")
        if made.pk in used or (not people.is_whole and _may_have_left(made, run))
    ]
    imported = [each in found and found[each][0] is not None for each in people.ids]
    return own + imports, np.array(imported)


def as_corrected(study: Study, sources: Sequence[Source]) -> list[Source]:
    """Give each import the source and the dates that are now on record, if it still is."""
    current = {each["key"]: each for each in map(_of_import, study.answer_imports.defer("reading"))}
    return [current.get(each["key"], each) for each in sources]


def for_card(sources: Sequence[Source]) -> list[dict[str, str]]:
    return [
        {name: each[name] for name in ("source", "first", "last")}
        | {"period": field_dates.period(each["first"], each["last"])}
        for each in sources
    ]


def _may_have_left(made: Import, run: Run) -> bool:
    return made.state == Import.State.REMOVED and made.made_on <= run.created_at.date()


def _of_import(made: Import) -> Source:
    return {
        "key": f"{made.pk}-{made.digest[:16]}",
        "source": made.source,
        "first": made.fielded_from,
        "last": made.fielded_to,
    }
