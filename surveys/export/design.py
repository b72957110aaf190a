"""Work out the columns of the respondents that say how they were sampled."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from studies.models import Study


def own_column(name: str, demographics: Collection[str]) -> str:
    """Name the column `stratum`, `cluster` or `wave`, apart from a demographic so called."""
    return f"{name}_of_sample" if name in demographics else name


def base_weights(people: pd.DataFrame) -> pd.Series:
    """Return base weights, scaled to mean 1 in the ticketed sample, the open one and each import.

    The means are taken among those who count. Whoever changes who counts in the table of
    respondents has to work these out again.
    """
    inverse = 1 / people["probability"].mask(people["probability"] == "").astype(float)
    given = inverse.fillna(people["base_weight"].astype(float)).fillna(1)
    # Each import has a link of its own, and weights in units of its own.
    sample = people["link"].astype(str).where(inverse.isna(), "")
    counted = given.where(people["excluded"] == "").groupby(sample).transform("mean")
    return given / counted.fillna(given.groupby(sample).transform("mean"))


def strata_and_clusters(people: Sequence[Any]) -> dict[str, list[str]]:
    """Return the columns `stratum` and `cluster`, each only if a draw or an import gives it.

    A number has meaning only within its link. The clusters include the events, so that the one
    column serves a sample of both sorts.
    """

    def named(person: Any, number: int | None) -> str:
        return "" if number is None else f"{person.link__slug} {number}"

    columns = {}
    if any(person.design_stratum is not None for person in people):
        columns["stratum"] = [named(person, person.design_stratum) for person in people]
    if any(person.design_cluster is not None for person in people):
        columns["cluster"] = [
            named(person, person.design_cluster) or person.link__event__name or ""
            for person in people
        ]
    return columns


def first_waves(study: Study, people: Sequence[Any], answers: pd.DataFrame) -> list[str]:
    """Return the first main wave in which each person answered, or else the wave of their link."""
    waves = list(study.waves.order_by("pk"))
    main = answers[answers["wave"].isin([wave.pk for wave in waves if not wave.is_pilot])]
    first = main["wave"].astype("int64").groupby(main["respondent"], observed=True).min().to_dict()
    names = {wave.pk: wave.name for wave in waves}
    return [names[first.get(person.pk, person.link__wave)] for person in people]
