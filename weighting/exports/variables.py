"""Describe what each exported column holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from surveys.models import Answer
from tabular.spss_stata_writer import MOST_VALUE_LABELS, Labels, Room

OF_PEOPLE = {
    "respondent_id": "Respondent's random id; sim- marks a simulated one",
    "base_weight": "Weight before calibration",
    "excluded": "Why the respondent is left out; blank if they count",
    "simulated": "Whether the respondent is simulated",
    "link": "The link through which they came",
    "event": "The event at which they answered",
    "consent": "The version of the consent text that they agreed to",
    "probability": "Probability of selection, if drawn from a frame",
    "not_asked": "The strata that were never put to them; any other blank was declined",
}
# Only some studies have these, and a demographic of the same name keeps it.
OF_SAMPLE = {
    "stratum": "The stratum of the draw or import that they came from, as a number within its link",
    "cluster": "Their cluster in the import that they came from, or else their event",
}
OF_DESIGN = {
    "weight": "Weight from the chosen run; missing for people whom it did not weigh",
    "design_weight": "The base weight from which the run calibrated",
    "design_stratum": "Stratum for standard errors, after any pooling",
    "design_cluster": "Cluster for standard errors; its number is unique across strata",
    "design_cell": "Cell for KorNAT's adjustment to each item; 0 gets no adjustment",
}
OF_ITEMS = {
    "item_id": "The item's id in the study",
    "variable": "The item's column in the wide table",
    "text": "The approved wording",
    "kind": "The kind of item",
    "topic": "Topic",
    "answer": "The correct option of a knowledge item, or of a story's question",
    "rationale": "Why that option is correct",
    "difficulty": "Expected difficulty",
    "provenance": "Where the item came from",
    "passage": "The source's words that support the item",
    "twin": "The item that a consistency check rewords",
    "reversed": "Whether it says the opposite of its twin",
    "pole": "A dilemma's counted option",
    "axis": "The value axis of a dilemma",
    "facet": "The facet of that axis",
    "domain": "The domain of life that a dilemma is set in",
    "role": "The role in which a dilemma puts its reader",
    "values": "The values that a story implies, with who holds which attitude",
    "other_values": "The values that a story does not imply",
    "story": "The story that a question is about",
    "task": "The task of a story's question: attitude or selection",
    "character": "The character whose attitude is asked",
}
OF_ANSWERS = {
    "respondent_id": OF_PEOPLE["respondent_id"],
    "item_id": OF_ITEMS["item_id"],
    "option": "The chosen option's number, from 1, in the item's own order",
    "option_label": "The chosen option; blank where the answer is left out",
    "excluded": "Why the answer is left out; blank if it counts",
    "status": "Whether the question was answered",
    "comprehension": "How well the respondent said they understood the item, if asked",
    "milliseconds": "Time on screen, in milliseconds",
    "revision": "The revision of the wording that was shown",
    "wave": "Wave",
    "block": "The block's number among the respondent's blocks",
    "position": "The question's place in its block",
    "language": "The language shown",
    "order": "The options' numbers in the order shown",
    "simulated": OF_PEOPLE["simulated"],
    "asks_comprehension": "Whether the comprehension question came with the item",
}
OF_SCORES = {
    "item_id": OF_ITEMS["item_id"],
    "option": "The option's number, from 1",
    "score": "What the option counts for in the item's mean; missing if it is off the scale",
    "side": "On a scale, 1 for agreeing, -1 for disagreeing and 0 for neither",
}
OF_TARGETS = {
    "variable": "A column of the respondents' table",
    "level": "One of its levels",
    "target": "The level's share of the population, or keep",
    "source": "Where the targets come from",
    "caveat": "Why the targets are a proxy, if they are",
    "assumed": "Whether the target is a share that the sample plan assumed",
}
OF_GROUPS = {
    "group": "A named group, by its column in the respondents' table",
    "variable": OF_TARGETS["variable"],
    "level": "One of its levels that counts for the group",
    "match": "Whether a person needs any or all of the group's variables",
    "target": "The group's share of the population, if known",
}
LEVELS = {
    "simulated": {0: "false", 1: "true"},
    "asks_comprehension": {0: "false", 1: "true"},
    "status": dict(enumerate(Answer.Status.values[1:], 1)),
    "comprehension": dict(enumerate(Answer.Comprehension.values, 1)),
}


@dataclass(frozen=True)
class Variable:
    """Describe one exported column.

    `values` label a number's codes, or list a text's levels. `source` is its name in civiq.
    """

    label: str
    values: dict[int, str] = field(default_factory=dict)
    source: str = ""
    # Nothing reads such a text back, so its labels may be shortened.
    is_for_show: bool = False


@dataclass(frozen=True)
class Sheet:
    """Hold one file of an export, with a `Variable` for each column."""

    frame: pd.DataFrame
    variables: dict[str, Variable]

    def labels(self, title: str) -> Labels:
        return Labels(
            title,
            {name: each.label for name, each in self.variables.items()},
            {n: each.values for n, each in self.variables.items() if self.is_coded(n)},
        )

    def is_number(self, name: str) -> bool:
        return name in self._numbers

    @cached_property
    def _numbers(self) -> set[str]:
        kinds = self.frame.dtypes.items()
        return {str(name) for name, kind in kinds if pd.api.types.is_numeric_dtype(kind)}

    def is_coded(self, name: str) -> bool:
        return bool(self.variables[name].values) and self.is_number(name)

    def plain(self) -> "Sheet":
        """Return the sheet with text in place of categories, which a typed format would keep."""
        names = [name for name, kind in self.frame.dtypes.items() if kind == "category"]
        return (
            replace(self, frame=self.frame.astype(dict.fromkeys(names, "str"))) if names else self
        )

    def coded(self, room: Room) -> "Sheet":
        """Return the sheet with levels as labelled numbers, as SPSS and Stata expect them.

        A variable with a level too long for a label stays text, or it would match no target.
        """
        columns, variables = {}, dict(self.variables)
        for name, variable in self.variables.items():
            if not variable.values or self.is_number(name):
                continue
            # A level that was removed after somebody chose it still needs a code.
            found = set(self.frame[name].dropna().unique()) - {"", *variable.values.values()}
            values = variable.values | dict(enumerate(sorted(found), max(variable.values) + 1))
            fits = variable.is_for_show or all(map(room.holds, values.values()))
            if fits and len(values) <= MOST_VALUE_LABELS:
                codes = {label: code for code, label in values.items()}
                columns[name] = self.frame[name].map(codes).astype("Int32")
                variables[name] = replace(variable, values=values)
        frame = self.frame.copy(deep=False)
        for name, column in columns.items():
            frame[name] = column
        return Sheet(frame, variables)
