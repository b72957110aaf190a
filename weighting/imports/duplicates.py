"""Recognise a file whose people the study already has, whatever their ids and order.

They would count twice. And a copy that lacks one person would change every figure by that person
alone, while passing for hundreds of newcomers.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from studies.models import Study
from surveys.export import answer_columns
from tabular.errors import InputError
from weighting.imports.models import Import
from weighting.imports.rows import Rows

LEAST_ALIKE = 10
# So about one pair of unrelated samples in 2,000 is mistaken, if ten of their people are alike.
ROUNDS, DRAWS = 20, 100
SURE_DEVIATIONS = 8


@dataclass(frozen=True)
class _Group:
    """Hold some people's answers and levels.

    `answers` has a person's key, a revision and an option. `levels` has a row for each key.
    """

    answers: pd.DataFrame
    levels: pd.DataFrame

    @classmethod
    def of(cls, rows: Rows) -> "_Group":
        answers = {"key": rows.keys[rows.person], "revision": rows.revision, "option": rows.option}
        patterns = pd.DataFrame(map(json.loads, rows.patterns), range(len(rows.patterns)))
        return cls(pd.DataFrame(answers), patterns.take(rows.demographics).set_axis(rows.keys))

    def signatures(self, revisions: np.ndarray, strata: list[str]) -> np.ndarray:
        """Return a hash of all that each person said to these items and strata."""
        own = self.answers[self.answers["revision"].isin(revisions)].astype(np.int64)
        hashes = pd.util.hash_pandas_object(own[["revision", "option"]], index=False)
        said = (
            self.levels[strata]
            .fillna("")
            .astype(str)
            .assign(sum=hashes.groupby(own["key"]).sum().astype(str))
        )
        return pd.util.hash_pandas_object(said.dropna(), index=False).to_numpy()


def require_new_people(study: Study, rows: Rows) -> None:
    new = _Group.of(rows)
    for made, old in _groups(study):
        revisions = np.intersect1d(new.answers["revision"], old.answers["revision"])
        strata = list(new.levels.columns.intersection(old.levels.columns))
        # Without the strata too, since a second reading may give the same people other levels.
        for compared, least_apart in ((strata, LEAST_ALIKE), ([], 0)) if len(revisions) else ():
            signatures = (group.signatures(revisions, compared) for group in (new, old))
            if _too_alike(*signatures, least_apart=least_apart):
                raise InputError(
                    f"Many of these respondents are already in the import {made}, with the same "
                    "answers; remove that one first, and import everyone from one file."
                    if made
                    else "Many of these respondents already answered this study’s own survey, "
                    "with the same answers; import the file without them."
                )


def _groups(study: Study) -> Iterator[tuple[Import | None, _Group]]:
    """Yield each import's people, and then those of the study's own survey."""
    stored = answer_columns.answers_of(study)
    options = pd.to_numeric(stored["value"].cat.categories, errors="coerce")
    answers = pd.DataFrame(
        {
            "key": stored["respondent"].astype(np.int64),
            "revision": stored["revision"].astype(np.int64),
            "option": np.asarray(options, float)[stored["value"].cat.codes],
        }
    ).dropna()
    for made in (*Import.standing(study).exclude(state=Import.State.REMOVING), None):
        if made and made.state == Import.State.STORING and made.rows.exists():
            yield made, _Group.of(Rows.load(made.rows))
            continue
        people = dict(
            study.respondents.filter(link__answer_import=made).values_list("pk", "demographics")
        )
        levels = pd.DataFrame([said or {} for said in people.values()], list(people))
        yield made, _Group(answers[answers["key"].isin(levels.index)], levels)


def _too_alike(new: np.ndarray, old: np.ndarray, *, least_apart: int) -> bool:
    """Test whether more people pair off than if both groups were dealt at random from one pool.

    With few items many strangers answer alike, so no fixed share of pairs would do.
    """
    _, kind, sizes = np.unique(np.append(new, old), return_inverse=True, return_counts=True)
    shared = sizes[sizes > 1]

    def pairs(among_new: np.ndarray) -> np.ndarray:
        return np.minimum(among_new, shared - among_new).sum(axis=-1)

    found = pairs(np.bincount(kind[: len(new)], minlength=len(sizes))[sizes > 1])
    if found < LEAST_ALIKE:
        return False
    # Even if chance could do this, fewer than ten people would tell the file from a copy.
    if len(new) + len(old) - 2 * found < least_apart:
        return True
    rng, pool = np.random.default_rng(0), np.append(shared, (sizes == 1).sum())
    for _ in range(ROUNDS):
        by_chance = pairs(rng.multivariate_hypergeometric(pool, len(new), DRAWS)[:, :-1])
        if by_chance.max() >= found:
            return False
        if found > by_chance.mean() + SURE_DEVIATIONS * by_chance.std():
            break
    return True
