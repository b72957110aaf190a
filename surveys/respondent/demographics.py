"""Lay out the strata as respondents meet them: some before their first block, the rest after."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from studies.models import Study
from surveys.language.voice import Voice
from surveys.models import Stratum
from surveys.respondent.errors import TurnedDown


@dataclass(frozen=True)
class Demographic:
    name: str
    text: str
    choices: list[tuple[str, str]]  # each label as stored, and as shown


@dataclass(frozen=True)
class Strata:
    """Hold a study's strata in their order, with their levels."""

    each: list[Stratum]

    @classmethod
    def of(cls, study: Study) -> "Strata":
        return cls(list(study.strata.prefetch_related("levels")))

    @property
    def first(self) -> list[str]:
        return [stratum.name for stratum in self.each if stratum.is_first]

    @property
    def later(self) -> list[str]:
        return [stratum.name for stratum in self.each if not stratum.is_first]

    def may_wait(self, names: Collection[str]) -> list[str]:
        """Return those of the named strata that have no quota, which must be known first."""
        return [each.name for each in self.each if each.name in names and not each.has_quota]

    def questions(self, names: Collection[str], voice: Voice) -> list[Demographic]:
        """Return the questions of the named strata, translated by `voice`."""
        return [
            Demographic(
                stratum.name,
                voice.of(stratum.question),
                [(level.label, voice.of(level.label)) for level in stratum.levels.all()],
            )
            for stratum in self.each
            if stratum.name in names
        ]

    def read(self, posted: Mapping[str, object]) -> dict[str, str]:
        """Return a form's levels by stratum, or turn it down if one of them was not offered."""
        given = {}
        for stratum in self.each:
            if label := str(posted.get(f"d-{stratum.name}", "")):
                if label not in (level.label for level in stratum.levels.all()):
                    raise TurnedDown("not_asked", 400)
                given[stratum.name] = label
        return given
