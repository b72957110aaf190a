"""Lay out a study's four tables long or wide, under legal names and with their labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from surveys.export.design import own_column
from surveys.groups.definition import NO, YES, Definition
from surveys.models import Stratum
from tabular.spss_stata_writer import legal_names
from weighting.dataset import heading
from weighting.exports.variables import (
    LEVELS,
    OF_ANSWERS,
    OF_GROUPS,
    OF_ITEMS,
    OF_PEOPLE,
    OF_SAMPLE,
    OF_SCORES,
    OF_TARGETS,
    Sheet,
    Variable,
)

# A wide table with an item of either last name would be taken for a long one.
OWN_NAMES = (*OF_PEOPLE, "weight", "item_id", "option")


def lay_out(
    tables: Mapping[str, pd.DataFrame],
    strata: Sequence[Stratum],
    shape: str,
    design: Sheet,
    groups: Sequence[Definition] = (),
) -> dict[str, Sheet]:
    """Return the sheets by file name, the one with a row for each person first.

    The rows of `design` go by respondent's id.
    """
    items, responses, targets = tables["items"].copy(), tables["responses"], tables["targets"]
    demographics = [stratum.name for stratum in strata]
    of_sample = {
        column: label
        for name, label in OF_SAMPLE.items()
        if (column := own_column(name, demographics)) in tables["respondents"]
    }
    own = list(dict.fromkeys([*OWN_NAMES, *of_sample, *design.variables]))
    wanted = [*own, *demographics, *items["item_id"], *(g.name for g in groups)]
    names = iter(legal_names(wanted)[len(own) :])
    of_strata = {next(names): stratum for stratum in strata}
    items.insert(1, "variable", [next(names) for _ in items["item_id"]])
    of_groups = dict(zip(names, groups, strict=True))
    renamed = {stratum.name: name for name, stratum in of_strata.items()}
    renamed |= {group.name: name for name, group in of_groups.items()}
    respondents = tables["respondents"].rename(columns=renamed)
    respondents["not_asked"] = _renamed(respondents["not_asked"], renamed, " ")
    people = _people(respondents, of_strata, design)
    people.variables.update({name: Variable(label) for name, label in of_sample.items()})
    for name, group in of_groups.items():
        label = f"{group.name}: {group.in_words}"
        people.variables[name] = Variable(label, {0: NO, 1: YES}, group.name)
    options = items.filter(regex=r"^option_\d+$")
    of_options = {name: name.replace("option_", "Label of option ") for name in options}
    chosen = responses["option"].cat
    numbers = pd.array([int(t) if t.isdecimal() else None for t in chosen.categories], "Int8")
    answers = responses.assign(option=numbers.take(chosen.codes.to_numpy()))
    if shape == "wide":
        asked = (options != "").any(axis="columns")
        sheets = {"wide": _wide(people, answers, items[asked], options[asked].to_numpy())}
    else:
        sheets = {"respondents": people, "responses": _long(answers, items, options.to_numpy())}
    sheets["items"] = _described(items, OF_ITEMS | of_options)
    targets = targets.assign(variable=_renamed(targets["variable"], renamed, ":"))
    sheets["targets"] = _described(targets, OF_TARGETS)
    if groups:
        rules = tables["groups"]
        columns = {column: rules[column].map(renamed) for column in ("group", "variable")}
        sheets["groups"] = _described(rules.assign(**columns), OF_GROUPS)
    if "scores" in tables:
        sheets["scores"] = _described(tables["scores"], OF_SCORES)
    if (replicates := tables.get("replicates")) is not None:
        numbered = {name: name.replace("replicate_", "Replicate weight ") for name in replicates}
        sheets["replicates"] = _described(replicates, numbered | OF_PEOPLE)
    return sheets


def _renamed(cells: pd.Series, names: Mapping[str, str], between: str) -> pd.Series:
    """Rename the strata in cells that may each hold several."""
    return cells.map(
        {
            cell: between.join(names.get(name, name) for name in cell.split(between))
            for cell in cells.unique()
        }
    ).astype(str)


def _described(frame: pd.DataFrame, labels: Mapping[str, str]) -> Sheet:
    plain = {name: Variable(labels.get(name, name), LEVELS.get(name, {})) for name in frame}
    return Sheet(frame.reset_index(drop=True), plain)


def _people(frame: pd.DataFrame, strata: Mapping[str, Stratum], design: Sheet) -> Sheet:
    frame = frame.astype({"probability": float}).join(design.frame, on="respondent_id")
    if "weight" in design.variables:
        frame.insert(1, "weight", frame.pop("weight"))
    sheet = _described(frame, OF_PEOPLE)
    sheet.variables.update(design.variables)
    for name, stratum in strata.items():
        levels = dict(enumerate((level.label for level in stratum.levels.all()), 1))
        sheet.variables[name] = Variable(stratum.question, levels, stratum.name)
    return sheet


def _long(answers: pd.DataFrame, items: pd.DataFrame, options: np.ndarray) -> Sheet:
    item = pd.Index(items["item_id"]).get_indexer(answers["item_id"])
    option = answers["option"].to_numpy(dtype=int, na_value=0)
    # An answer with a reason may be to another wording, whose options were different.
    known = (answers["excluded"] == "").to_numpy() & (option > 0)
    codes, texts = pd.factorize(np.append("", options))
    labels = np.zeros(len(answers), np.int32)
    labels[known] = codes[1:].reshape(options.shape)[item[known], option[known] - 1]
    answers.insert(3, "option_label", pd.Categorical.from_codes(labels, texts))
    distinct = dict(enumerate(filter(None, pd.unique(options.ravel())), 1))
    sheet = _described(answers, OF_ANSWERS)
    sheet.variables["option_label"] = Variable(
        OF_ANSWERS["option_label"], distinct, is_for_show=True
    )
    return sheet


def _wide(people: Sheet, answers: pd.DataFrame, items: pd.DataFrame, options: np.ndarray) -> Sheet:
    """Most cells are empty and each takes two bytes, where a pivot would take eight or more."""
    counted = answers[(answers["excluded"] == "") & answers["option"].notna()]
    cells = np.zeros((len(items), len(people.frame)), dtype=np.int8)
    cells[
        pd.Index(items["item_id"]).get_indexer(counted["item_id"]),
        pd.Index(people.frame["respondent_id"]).get_indexer(counted["respondent_id"]),
    ] = counted["option"].to_numpy(dtype=np.int8)
    columns, variables = dict(people.frame.items()), dict(people.variables)
    described = items.filter(["item_id", "variable", "text", "story", "character"])
    rows: Any = described.to_dict("records")
    for item, labels, chosen in zip(rows, options, cells, strict=True):
        name, values = item["variable"], dict(enumerate(filter(None, labels), 1))
        columns[name] = pd.arrays.IntegerArray(chosen, chosen == 0)
        variables[name] = Variable(heading(item["text"], item), values, item["item_id"])
    return Sheet(pd.DataFrame(columns, copy=False), variables)
