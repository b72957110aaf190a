"""Lay out a study's stored answers as the four tables that `civiq weigh` reads.

An answer that is no single option, such as a story's, becomes several rows.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from items.bank.exchange import approved_rows
from items.kinds import CHECKS, KINDS, story
from items.models import Item
from items.table import ItemRow, items_frame
from items.wording import Wording
from studies.models import Study
from surveys import keys
from surveys.export import answer_columns
from surveys.export.design import base_weights, first_waves, own_column, strata_and_clusters
from surveys.groups.definition import MEMBERSHIP, Definition
from surveys.groups.table import groups_frame
from surveys.models import Answer, Respondent
from surveys.quality import flags, study_flags
from surveys.sampling.population import OTHERS

WITH_QUESTIONS = [name for name, kind in KINDS.items() if kind.questions]
WRITTEN = [name for name, kind in KINDS.items() if kind.option_count == 0 and not kind.questions]

COLUMNS = (
    *("respondent_id", "item_id", "option", "excluded", "status", "comprehension", "milliseconds"),
    *("revision", "wave", "block", "position", "language", "order", "simulated"),
    "asks_comprehension",
)
WEIGHED = COLUMNS[:4]
_OF_PEOPLE = (
    *("pk", "simulated", "demographics", "probability", "place", "consent__version"),
    *("link__slug", "link__exclusion", "link__event__name"),
    *("unasked", "link__answer_import"),
    *("base_weight", "design_stratum", "design_cluster", "link__wave"),
)


def study_tables(
    study: Study,
    *,
    with_pilot: bool = False,
    with_texts: bool = False,
    with_waves: bool = False,
    groups: Sequence[Definition] = (),
    columns: Sequence[str] = COLUMNS,
) -> dict[str, pd.DataFrame]:
    """Return the four tables by name.

    Whoever hands them out checks the rule and writes the audit.

    The responses have `columns`, with categories for text. What people wrote can identify them, so
    it is a fifth table, and only on request. Any `groups` have a table of their definitions, and a
    column each among the respondents. `with_waves` puts each respondent in one wave.
    """
    # People go on answering meanwhile. Reading answers first means that each has its respondent,
    # unless they withdrew in between.
    more = {"comprehension", "asks_comprehension", "language"}.intersection(columns)
    answers = answer_columns.answers_of(study, *more)
    pilots = () if with_pilot else study.waves.filter(is_pilot=True).values_list("pk", flat=True)
    answers["is_pilot"] = answers["wave"].isin(list(pilots))
    respondents = _respondents(study, answers, with_waves)
    answers = answers.drop(columns=["seconds", "weight"]).rename(columns={"value": "option"})
    if not answers["respondent"].cat.categories.isin(respondents.index).all():
        answers = answers[answers["respondent"].isin(respondents.index)]
    answers["kind"] = answer_columns.of_wordings(study, answers, "item__kind")
    answers["item_id"] = answer_columns.of_wordings(study, answers, "item__code")
    fielded = _fielded_items(study)
    is_written = answers["kind"].isin(WRITTEN)
    written, answers = answers[is_written], answers[~is_written]
    answers = _by_question(answers)
    tables = {
        "respondents": respondents,
        "responses": _responses(study, answers, respondents, fielded, columns),
        "items": items_frame(each for row in fielded.values() for each in with_questions(row)),
        "targets": _targets(study),
    }
    if groups:
        tables["respondents"] = _with_membership(respondents, groups)
        tables["groups"] = groups_frame(groups)
    if with_texts:
        tables["texts"] = _texts(_responses(study, written, respondents, fielded, COLUMNS))
    return tables


def with_questions(row: ItemRow) -> Iterator[ItemRow]:
    """Yield the item, then each of its questions as an item of its own, which can be weighed."""
    yield row
    ask = KINDS[row.kind].questions
    for number, question in enumerate(ask(Wording.of(row)) if ask else (), 1):
        details = {"story": row.item_id, "task": question.task, "character": question.character}
        yield replace(
            row,
            item_id=f"{row.item_id}#{number}",
            kind=story.QUESTION.name,
            text=question.text,
            options=question.options,
            answer=question.answer,
            details={name: said for name, said in details.items() if said},
        )


def _by_question(answers: pd.DataFrame) -> pd.DataFrame:
    """Split each answer to an item with several questions into a row for each.

    One left open is skipped.
    """
    has_several = answers["kind"].isin(WITH_QUESTIONS).to_numpy()
    if not has_several.any():
        return answers
    several = answers[has_several]
    numbers, has_options = _lists(several["order"]), (several["option"] != "").to_numpy()
    sizes = np.ones(len(answers), np.int16)
    sizes[has_several] = pc.list_value_length(numbers)
    rows = answers.take(np.arange(len(answers)).repeat(sizes)).reset_index(drop=True)
    is_question = has_several.repeat(sizes)
    options = np.zeros(is_question.sum(), int)
    given = _lists(several["option"][has_options]).flatten().cast(pa.int64())
    options[has_options.repeat(sizes[has_several])] = given
    questions, is_open = rows[is_question], options == 0
    own = {
        "item_id": questions["item_id"].astype(str) + "#" + pd.array(numbers.flatten(), dtype=str),
        "status": questions["status"].astype(str).mask(is_open, "skipped"),
        "option": pd.Series(options).astype(str).mask(is_open, ""),
        "order": pd.Series("", questions.index),
    }
    return rows.assign(**{name: _with_texts_at(rows[name], is_question, own[name]) for name in own})


def _lists(cells: pd.Series) -> pa.ListArray:
    """Return lists of whole numbers in JSON, as lists of their digits."""
    texts = pa.array(cells).dictionary_decode().cast(pa.large_string())
    return pc.split_pattern(pc.replace_substring(pc.utf8_trim(texts, "[]"), " ", ""), ",")


def _with_texts_at(categories: pd.Series, where: np.ndarray, texts: pd.Series) -> pd.Categorical:
    known = categories.cat.categories.append(pd.Index(texts.unique())).unique()
    codes = categories.cat.codes.to_numpy(np.int32, copy=True)
    codes[where] = known.get_indexer(texts)
    return pd.Categorical.from_codes(codes, known)


def _texts(responses: pd.DataFrame) -> pd.DataFrame:
    written = responses[responses["status"] == Answer.Status.ANSWERED.value]
    columns = ["respondent_id", "item_id", "text", "excluded", "language", "simulated"]
    return written.assign(text=[json.loads(text) for text in written["option"]])[columns]


def _fielded_items(study: Study) -> dict[int, ItemRow]:
    """Return the rows of the items that count, by the key of their approved wording."""
    items = study.items.exclude(approved_revision=None).exclude(status=Item.Status.REJECTED)
    return approved_rows(items.exclude(kind__in=CHECKS))


def _respondents(study: Study, answers: pd.DataFrame, with_waves: bool) -> pd.DataFrame:
    """Return the table of respondents, sorted by their random keys, which hide who came when."""
    strata = list(study.strata.values_list("name", flat=True))
    people = list(study.respondents.order_by("pk").values_list(*_OF_PEOPLE, named=True))
    only_pilot = answers.groupby("respondent")["is_pilot"].all().to_dict()
    # Judged on the very answers that are exported, so that the files bear each flag out.
    flagged = flags.reasons(study_flags.judge(study, answers).flags)
    rows = [
        [
            keys.exported_id(person.pk, simulated=person.simulated),
            *((person.demographics or {}).get(name, "") for name in strata),
            person.base_weight,  # not yet scaled, which depends on who else counts
            _why_left_out(person, only_pilot.get(person.pk)) or flagged.get(person.pk, ""),
            str(person.simulated).lower(),
            person.link__slug,
            person.link__event__name or "",
            person.consent__version,
            person.probability,
        ]
        for person in people
    ]
    columns = ["base_weight", "excluded", "simulated", "link", "event", "consent", "probability"]
    frame = pd.DataFrame(
        rows, [person.pk for person in people], ["respondent_id", *strata, *columns]
    )
    design = strata_and_clusters(people)
    if with_waves:
        design["wave"] = first_waves(study, people, answers)
    return frame.assign(
        base_weight=base_weights(frame),
        not_asked=_not_asked(people, strata),
        **{own_column(name, strata): cells for name, cells in design.items()},
    )


def _not_asked(people: Sequence[Any], strata: Sequence[str]) -> list[str]:
    """Return for each person the strata that were never put to them, with spaces between.

    An import is taken to have asked only the strata that at least one of its people gave.
    """
    given = {(each.link__slug, name) for each in people for name in each.demographics or ()}

    def was_asked(person: Any, name: str) -> bool:
        if person.link__answer_import:
            return (person.link__slug, name) in given
        return person.demographics is not None and name not in (person.unasked or ())

    return [" ".join(name for name in strata if not was_asked(each, name)) for each in people]


def _with_membership(people: pd.DataFrame, groups: Sequence[Definition]) -> pd.DataFrame:
    rows = people[list({name for group in groups for name in group.levels})].to_dict("records")
    found = {group.name: [MEMBERSHIP[group.includes(row)] for row in rows] for group in groups}
    return people.join(pd.DataFrame(found, people.index, dtype=str))


def _why_left_out(person: Any, only_pilot: bool | None) -> str:
    """Return why a person is left out, if they are.

    `only_pilot` is None where they have no answers.
    """
    if only_pilot is None:
        return "left before the first question"
    if person.link__exclusion:
        return f"link excluded: {person.link__exclusion}"
    if only_pilot:
        return "pilot"
    return "over quota" if person.place == Respondent.Place.OVER_QUOTA else ""


def _responses(
    study: Study,
    answers: pd.DataFrame,
    people: pd.DataFrame,
    fielded: Collection[int],
    columns: Sequence[str],
) -> pd.DataFrame:
    made = {
        "respondent_id": lambda: answer_columns.looked_up(
            answers["respondent"], people["respondent_id"]
        ),
        "simulated": lambda: answer_columns.looked_up(answers["respondent"], people["simulated"]),
        "excluded": lambda: _why_excluded(study, answers, fielded),
        "asks_comprehension": lambda: pd.Series(
            pd.Categorical.from_codes(
                answers["asks_comprehension"].astype("int8"), ["false", "true"]
            ),
            answers.index,
        ),
        "milliseconds": lambda: answers["milliseconds"].astype("Int64"),
        "revision": lambda: answer_columns.of_wordings(study, answers, "number").astype("int64"),
        "wave": lambda: answer_columns.looked_up(
            answers["wave"], dict(study.waves.values_list("pk", "name"))
        ),
    }
    cells = {name: made[name]() if name in made else answers[name] for name in columns}
    return pd.DataFrame(cells, copy=False)


def _why_excluded(study: Study, answers: pd.DataFrame, fielded: Collection[int]) -> pd.Series:
    """Return for each answer the first reason for leaving it out that applies."""
    counted = answers["revision"].isin(list(fielded))
    state = answer_columns.of_wordings(study, answers, "item__status")
    reasons = {
        "check": answers["kind"].isin(CHECKS),
        "pilot": answers["is_pilot"],
        "skipped": answers["status"] == Answer.Status.SKIPPED.value,
        "cannot answer": answers["status"] == Answer.Status.CANNOT.value,
        "item rejected": state == Item.Status.REJECTED.value,
        "earlier wording": ~counted,
    }
    codes = np.select(list(reasons.values()), np.arange(len(reasons), dtype=np.int8) + 1)
    return pd.Series(pd.Categorical.from_codes(codes, ["", *reasons]), answers.index)


def _targets(study: Study) -> pd.DataFrame:
    """Return the table of targets. It has the column `assumed` only if a share is assumed."""
    rows = []
    for stratum in study.strata.prefetch_related("levels"):
        shares, levels = stratum.shares, stratum.levels.all()
        counted = {level.label for level in levels if level.target}
        caveat = f"{stratum.caveat} {stratum.assumption}".strip()
        labels = shares if OTHERS in shares or not shares else [level.label for level in levels]
        for label in labels:
            assumed = str(label in shares and label not in counted).lower()
            target = str(shares.get(label, "keep"))
            rows.append((stratum.name, label, target, stratum.source, caveat, assumed))
    columns = ["variable", "level", "target", "source", "caveat", "assumed"]
    table = pd.DataFrame(rows, columns=columns)
    return table if (table["assumed"] == "true").any() else table.drop(columns="assumed")
