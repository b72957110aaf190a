"""Define what a researcher chooses for a run, as it is stored with the run."""

from dataclasses import dataclass, field
from typing import Any

from studies.models import Study
from surveys.groups.models import definitions_of
from weighting.run_options import Options


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Hold the choices for one stored run.

    `targets` are rows of variable, level and target that stand in for the study's own.
    `groups` are the definitions of the named groups, as they stood when the run was asked for.
    The defaults are what a run means that was stored without the field; `usual` makes a new one.
    """

    label: str = ""
    method: str = "rake"
    bounds: list[float] | None = None
    margins: list[str] = field(default_factory=list)
    targets: list[list[str]] = field(default_factory=list)
    merge: list[list[str]] = field(default_factory=list)
    merge_under: int = 0
    by_event: bool = False
    subgroups: list[str] = field(default_factory=list)
    modelled: bool = False
    replicates: int = 0
    groups: list[dict[str, Any]] = field(default_factory=list)
    with_pilot: bool = False
    with_flagged: bool = False
    without_links: list[str] = field(default_factory=list)

    @classmethod
    def usual(cls, study: Study) -> "Choices":
        """Return the usual choices: rake on the strata with targets, and model every stratum.

        Events are clusters wherever people have come from one.
        """
        at_events = study.respondents.filter(link__event__isnull=False, link__wave__is_pilot=False)
        strata = study.strata.prefetch_related("levels")
        return cls(
            margins=[each.name for each in strata if each.is_weighted],
            subgroups=[each.name for each in strata],
            groups=[each.as_json() for each in definitions_of(study)],
            modelled=True,
            by_event=at_events.exists(),
        )

    @property
    def group_names(self) -> list[str]:
        return [group["name"] for group in self.groups]

    def options(self) -> Options:
        return Options(
            margins=None if self.targets else self.margins,
            method=self.method,
            bounds=self.bounds,
            by_event=self.by_event,
            merge=self.merge,
            merge_under=self.merge_under,
            by=self.subgroups,
            modelled=self.modelled,
            replicates=self.replicates,
        )

    def described(self) -> dict[str, str]:
        margins = dict.fromkeys(row[0] for row in self.targets) or self.margins
        mergers = [f"{variable}: {' + '.join(levels)}" for variable, *levels in self.merge]
        if self.merge_under:
            mergers.append(f"levels of under {self.merge_under} people")
        return {
            "Method": self.options().title,
            "Margins": ", ".join(margins),
            "Targets": "Uploaded" if self.targets else "The study’s",
            "Merged": "; ".join(mergers) or "Nothing",
            "Clusters": "By event" if self.by_event else "None",
            "Subgroups": ", ".join(self.subgroups) or "None",
            "Named groups": ", ".join(self.group_names) or "None",
            "Modelled shares": "Yes" if self.modelled else "No",
            "Replicates": str(self.replicates or "None"),
            "Pilot answers": "Counted" if self.with_pilot else "Left out",
            "Flagged people": "Counted" if self.with_flagged else "Left out",
            "Links left out": ", ".join(self.without_links) or "None",
        }
