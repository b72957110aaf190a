"""A study's stored answers as the four tables that `civiq weigh` reads."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from django.db.models import TextField
from django.db.models.functions import Cast

from items.bank.exchange import row_of
from items.kinds import CHECKS, CHOICES
from items.models import Item
from items.table import items_frame
from studies import audit
from studies.models import Study, User
from surveys import access, keys, parts
from surveys.models import Answer, Respondent
from surveys.quality import flags, stored
from tabular.staging import staged_folder
from tabular.writing import write_table

# The columns of responses.csv, and where each is stored.
ANSWER_FIELDS = {
    "item_id": "item__code",
    "option": "option",
    "status": "status",
    "comprehension": "comprehension",
    "milliseconds": "milliseconds",
    "revision": "revision__number",
    "wave": "block__wave__name",
    "block": "block__number",
    "position": "position",
    "language": "language",
    "order": "shown",
}
INTERNAL_FIELDS = {
    "respondent_key": "respondent_id",
    "revision_key": "revision_id",
    "item_status": "item__status",
    "kind": "item__kind",
    "is_pilot": "block__wave__is_pilot",
    "seconds": "block__seconds",
}


@dataclass(frozen=True)
class Exported:
    respondents: int
    simulated: int
    answers: int
    items: int

    @classmethod
    def of(cls, tables: dict[str, pd.DataFrame]) -> "Exported":
        people = tables["respondents"]
        simulated = int((people["simulated"] == "true").sum())
        return cls(len(people), simulated, len(tables["responses"]), len(tables["items"]))


def export_study(
    *,
    study: Study,
    folder: Path,
    by: User | None,
    with_pilot: bool = False,
    with_texts: bool = False,
) -> Exported:
    access.EXPORT.require(by, study)
    tables = study_tables(study, with_pilot=with_pilot, with_texts=with_texts)
    counts = Exported.of(tables)
    with staged_folder(folder) as draft:
        for name, table in tables.items():
            write_table(table, draft / f"{name}.csv")
        action = "texts.exported" if with_texts else "answers.exported"
        audit.record(action, f"{counts.respondents:,} respondents", study=study, by=by)
    return counts


def study_tables(
    study: Study, *, with_pilot: bool = False, with_texts: bool = False
) -> dict[str, pd.DataFrame]:
    """The four tables by name. Whoever hands them out checks the rule and writes the audit.

    What people wrote can identify them, so it is a fifth table, and only on request.
    """
    # People go on answering meanwhile. Reading answers first means that each has its respondent,
    # unless they withdrew in between.
    answers = _answers(study)
    answers["is_pilot"] = answers["is_pilot"].astype(bool) & (not with_pilot)
    respondents = _respondents(study, answers)
    answers = answers[answers["respondent_key"].isin(respondents.index)]
    fielded = _fielded_items(study)
    rows = (row_of(item, item.approved_revision) for item in fielded if item.approved_revision)
    is_written = answers["kind"].isin(parts.WRITTEN)
    tables = {
        "respondents": respondents,
        "responses": _responses(parts.by_question(answers[~is_written]), respondents, fielded),
        "items": items_frame(each for row in rows for each in parts.with_questions(row)),
        "targets": _targets(study),
    }
    if with_texts:
        tables["texts"] = _texts(_responses(answers[is_written], respondents, fielded))
    return tables


def _texts(responses: pd.DataFrame) -> pd.DataFrame:
    written = responses[responses["status"] == Answer.Status.ANSWERED]
    columns = ["respondent_id", "item_id", "text", "excluded", "language", "simulated"]
    return written.assign(text=written["option"].map(json.loads))[columns]


def _fielded_items(study: Study) -> list[Item]:
    items = study.items.exclude(approved_revision=None).exclude(status=Item.Status.REJECTED)
    items = items.exclude(kind__in=CHECKS)
    return list(items.select_related("topic", "approved_revision").order_by("pk"))


def _respondents(study: Study, answers: pd.DataFrame) -> pd.DataFrame:
    """In the order of their random keys, which is no order of arrival."""
    strata = list(study.strata.values_list("name", flat=True))
    people = list(study.respondents.select_related("link__event", "consent").order_by("pk"))
    only_pilot = answers.groupby("respondent_key")["is_pilot"].all().to_dict()
    flagged = _flagged(study, answers)
    rows = [
        [
            keys.exported_id(person.pk, simulated=person.simulated),
            *((person.demographics or {}).get(name, "") for name in strata),
            1 / person.probability if person.probability else None,
            _reason(person, only_pilot.get(person.pk)) or flagged.get(person.pk, ""),
            str(person.simulated).lower(),
            person.link.slug,
            person.link.event.name if person.link.event else "",
            person.consent.version,
            person.probability,
        ]
        for person in people
    ]
    columns = ["base_weight", "excluded", "simulated", "link", "event", "consent", "probability"]
    frame = pd.DataFrame(
        rows, [person.pk for person in people], ["respondent_id", *strata, *columns]
    )
    # The ticketed and the open sample are each scaled to mean 1 before they are joined.
    inverse = frame["base_weight"].astype(float)
    mean = inverse[frame["excluded"] == ""].mean()
    return frame.assign(base_weight=(inverse / mean).fillna(1))


def _reason(person: Respondent, only_pilot: bool | None) -> str:
    """Why they are left out, if they are. `only_pilot` is None where they have no answers."""
    if only_pilot is None:
        return "left before the first question"
    if person.link.exclusion:
        return f"link excluded: {person.link.exclusion}"
    if only_pilot:
        return "pilot"
    return "over quota" if person.place == Respondent.Place.OVER_QUOTA else ""


def _flagged(study: Study, answers: pd.DataFrame) -> dict[int, str]:
    """Judged on the very answers that are exported, so that the files bear each flag out."""
    given = answers[(answers["status"] == Answer.Status.ANSWERED) & answers["kind"].isin(CHOICES)]
    given = given.rename(columns={"revision": "number"}).rename(
        columns={"respondent_key": "respondent", "revision_key": "revision"}
    )
    judged = stored.judge(study, given[list(stored.COLUMNS)].astype(stored.COLUMNS))
    return flags.reasons(judged.flags)


def _answers(study: Study) -> pd.DataFrame:
    rows = (
        Answer.objects.filter(respondent__study=study)
        .exclude(status=Answer.Status.PENDING)
        # As text, the two JSON columns need no decoding row by row.
        .annotate(option=Cast("value", TextField()), shown=Cast("order", TextField()))
        .order_by("respondent_id", "block__number", "position")
    )
    fields = INTERNAL_FIELDS | ANSWER_FIELDS
    return pd.DataFrame(list(rows.values_list(*fields.values())), columns=list(fields))


def _responses(answers: pd.DataFrame, people: pd.DataFrame, fielded: list[Item]) -> pd.DataFrame:
    counted = answers["revision_key"].isin([item.approved_revision_id for item in fielded])
    responses = answers[list(ANSWER_FIELDS)].astype({"milliseconds": "Int64"})
    responses.insert(0, "respondent_id", answers["respondent_key"].map(people["respondent_id"]))
    reasons = [
        (answers["kind"].isin(CHECKS), "check"),
        (answers["is_pilot"], "pilot"),
        (answers["status"] == Answer.Status.SKIPPED, "skipped"),
        (answers["status"] == Answer.Status.CANNOT, "cannot answer"),
        (answers["item_status"] == Item.Status.REJECTED, "item rejected"),
        (~counted, "earlier wording"),
    ]
    responses.insert(3, "excluded", pd.Series("", index=answers.index).case_when(reasons))
    return responses.assign(simulated=answers["respondent_key"].map(people["simulated"]))


def _targets(study: Study) -> pd.DataFrame:
    rows = [
        (stratum.name, level.label, str(level.target or "keep"), stratum.source, stratum.caveat)
        for stratum in study.strata.prefetch_related("levels")
        if stratum.has_targets
        for level in stratum.levels.all()
    ]
    return pd.DataFrame(rows, columns=["variable", "level", "target", "source", "caveat"])
