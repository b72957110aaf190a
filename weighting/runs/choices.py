"""Define what a researcher chooses for a run, as it is stored with the run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count

from studies.models import Study
from surveys.groups.models import definitions_of
from surveys.models import Link
from weighting.run_options import Options

# Starts the reason for leaving out a link's people, which ends in the link's slug.
LINK_LEFT_OUT = "link left out of this run: "


def link_names(study: Study) -> dict[str, str]:
    """Return the names of a study's links by their slugs, which are what a run stores."""
    return {link.slug: str(link) for link in Link.objects.filter(wave__study=study)}


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Hold the choices for one stored run.

    `targets` are rows of variable, level and target that stand in for the study's own.
    `groups` are the definitions of the named groups, as they stood when the run was asked for.
    `by_stratum` is about the strata of draws and imports, and not the study's demographics.
    `by_items` are the codes of items by whose answers people are also grouped.
    The defaults are what a run means that was stored without the field; `usual` makes a new one.
    """

    label: str = ""
    method: str = "rake"
    bounds: list[float] | None = None
    margins: list[str] = field(default_factory=list)
    targets: list[list[str]] = field(default_factory=list)
    merge: list[list[str]] = field(default_factory=list)
    merge_under: int = 0
    trim: float | None = None
    by_event: bool = False
    by_stratum: bool = False
    by_wave: bool = False
    subgroups: list[str] = field(default_factory=list)
    by_items: list[str] = field(default_factory=list)
    modelled: bool = False
    replicates: int = 0
    groups: list[dict[str, Any]] = field(default_factory=list)
    with_pilot: bool = False
    with_flagged: bool = False
    without_links: list[str] = field(default_factory=list)

    @classmethod
    def usual(cls, study: Study) -> "Choices":
        """Return the usual choices: rake on the strata with targets, and model every stratum.

        Standard errors allow for whatever events, clusters and strata people have come from. A
        study with no targets uses the weights of its draws and imports, if it has any.
        """
        people = study.respondents.aggregate(
            clustered=Count("link__event") + Count("design_cluster"),
            stratified=Count("design_stratum"),
            weighted=Count("probability") + Count("base_weight"),
        )
        strata = study.strata.prefetch_related("levels")
        margins = [each.name for each in strata if each.is_weighted]
        return cls(
            method="existing" if people["weighted"] and not margins else "rake",
            margins=margins,
            subgroups=[each.name for each in strata],
            groups=[each.as_json() for each in definitions_of(study)],
            modelled=True,
            by_event=bool(people["clustered"]),
            by_stratum=bool(people["stratified"]),
        )

    @property
    def group_names(self) -> list[str]:
        return [group["name"] for group in self.groups]

    def options(self) -> Options:
        """Return the options, with the usual names of the columns that hold the design."""
        return Options(
            margins=None if self.targets else self.margins,
            base_weight="base_weight",
            method=self.method,
            bounds=self.bounds,
            trim=self.trim,
            by_event=self.by_event,
            strata="stratum" if self.by_stratum else None,
            wave="wave" if self.by_wave else None,
            merge=self.merge,
            merge_under=self.merge_under,
            by=[*self.subgroups, *self.by_items],
            modelled=self.modelled,
            replicates=self.replicates,
        )

    def described(self, links: Mapping[str, str] | None = None) -> dict[str, str]:
        """Return the choices in words. `links` give the names to show in place of slugs."""
        left_out = [(links or {}).get(slug, slug) for slug in self.without_links]
        margins = dict.fromkeys(row[0] for row in self.targets) or self.margins
        mergers = [f"{variable}: {' + '.join(levels)}" for variable, *levels in self.merge]
        if self.merge_under:
            mergers.append(f"levels of under {self.merge_under} people")
        return {
            "Method": self.options().title,
            "Margins": ", ".join(margins) or "None",
            "Targets": "Uploaded" if self.targets else "The study’s" if margins else "None",
            "Merged": "; ".join(mergers) or "Nothing",
            "Clusters": "By event, or as imported" if self.by_event else "None",
            "Sampling strata": "As drawn or imported" if self.by_stratum else "None",
            "Waves": "Each weighted by itself" if self.by_wave else "Pooled",
            "Subgroups": ", ".join([*self.subgroups, *self.by_items]) or "None",
            "Named groups": ", ".join(self.group_names) or "None",
            "Modelled shares": "Yes" if self.modelled else "No",
            "Replicates": str(self.replicates or "None"),
            "Pilot answers": "Counted" if self.with_pilot else "Left out",
            "Flagged people": "Counted" if self.with_flagged else "Left out",
            "Links left out": ", ".join(left_out) or "None",
        }
