"""What storing an import would do to the rest of the study, which whoever confirms should know."""

from studies.models import Study
from surveys.assignment.places import Sample
from surveys.setup.waves import current_approval
from tabular.messages import command, flag, listed, message
from tabular.table import Table
from weighting.imports.rows import Rows


def of(study: Study, respondents: Table, rows: Rows) -> list[str]:
    notes = []
    if absent := [each.name for each in study.strata.all() if not respondents.find(each.name)]:
        notes.append(
            message(
                f"No column holds {listed(absent)}, so these are left blank for everyone. If the "
                "file has them, say in which columns",
                flag("--column"),
                ".",
            )
        )
    if respondents.find("base_weight"):
        notes.append(
            message(
                "Base weights are not imported: everyone starts from 1. To use them, weigh the "
                "files with ",
                command("civiq weigh"),
                " instead.",
            )
        )
    if current_approval(study) is None:
        notes.append("The study has no ethics approval in force. Make sure that one covers this.")
    return notes + _on_quotas(study, rows)


def _on_quotas(study: Study, rows: Rows) -> list[str]:
    more = rows.by_level()
    full = [
        f"{level.stratum} {level.label}"
        for level in Sample.of(study.pk).levels
        if level.is_hard
        and level.quota is not None
        and more[level.stratum, level.label]
        and level.taken + more[level.stratum, level.label] >= level.quota
    ]
    note = f"The hard quota of {listed(full)} will be full, and the survey will turn those away."
    return [note] if full else []
