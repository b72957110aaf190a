"""Lay out the strata as respondents meet them: some before their first block, the rest after."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from studies.models import Study
from surveys import sql
from surveys.language.voice import Voice
from surveys.models import Level, Stratum
from surveys.models.design import has_quota
from surveys.respondent.errors import TurnedDown

_STRATA = "surveys_stratum WHERE study_id = %s ORDER BY position"
_LEVELS = """
surveys_level WHERE stratum_id IN (SELECT id FROM surveys_stratum WHERE study_id = %s)
ORDER BY position
"""


@dataclass(frozen=True)
class Demographic:
    name: str
    text: str
    choices: list[tuple[str, str]]  # each label as stored, and as shown


@dataclass(frozen=True)
class Strata:
    """Hold a study's strata in their order, with their levels."""

    levels: dict[Stratum, list[Level]]

    @classmethod
    def of(cls, study: Study) -> "Strata":
        by_stratum = defaultdict[int, list[Level]](list)
        for level in sql.every(Level, _LEVELS, study.pk):
            by_stratum[level.stratum_id].append(level)
        return cls({each: by_stratum[each.pk] for each in sql.every(Stratum, _STRATA, study.pk)})

    @property
    def first(self) -> list[str]:
        return [each.name for each, levels in self.levels.items() if each.is_first_with(levels)]

    @property
    def later(self) -> list[str]:
        return [each.name for each, levels in self.levels.items() if not each.is_first_with(levels)]

    def may_wait(self, names: Collection[str]) -> list[str]:
        """Return those of the named strata that have no quota, which must be known first."""
        return [
            each.name
            for each, levels in self.levels.items()
            if each.name in names and not has_quota(levels)
        ]

    def questions(self, names: Collection[str], voice: Voice) -> list[Demographic]:
        """Return the questions of the named strata, translated by `voice`."""
        return [
            Demographic(
                stratum.name,
                voice.of(stratum.question),
                [(level.label, voice.of(level.label)) for level in levels],
            )
            for stratum, levels in self.levels.items()
            if stratum.name in names
        ]

    def read(self, posted: Mapping[str, object]) -> dict[str, str]:
        """Return a form's levels by stratum, or turn it down if one of them was not offered."""
        given = {}
        for stratum, levels in self.levels.items():
            if label := str(posted.get(f"d-{stratum.name}", "")):
                if label not in (level.label for level in levels):
                    raise TurnedDown("not_asked", 400)
                given[stratum.name] = label
        return given
