"""Weigh a study's exported tables, as `civiq weigh` would, with the responses in memory."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from studies.errors import Refused
from surveys.export.design import base_weights, own_column
from surveys.groups.definition import Definition
from surveys.quality.flags import FLAGGED
from tabular.messages import listed, on_page
from tabular.table import Table
from tabular.writer import write_table
from weighting.calibration.by_wave import ThinWave
from weighting.calibration.margins import EmptyLevel, EmptyMargin, Unmatched
from weighting.dataset import read_items_table
from weighting.inputs.files import Inputs, read_inputs
from weighting.inputs.option_numbers import NumberedTable
from weighting.inputs.respondents import PILOT
from weighting.inputs.targets import COLUMNS, assumed_variables, read_target_table, variable_keys
from weighting.pipeline import Begin, weigh_tables
from weighting.result import Weighing
from weighting.run_options import Options
from weighting.runs.choices import LINK_LEFT_OUT, Choices

TABLES = ("respondents.csv", "targets.csv", "items.csv")


def weigh_export(
    folder: Path,
    responses: pd.DataFrame,
    choices: Choices,
    levels: dict[str, list[str]] | None = None,
    waves: Sequence[str] = (),
    begin: Begin = lambda _: None,
) -> Weighing:
    """Weigh the tables in `folder` as chosen, or refuse in words that fit a page.

    `levels` give each stratum's order, which the tables lack for one without targets, and `waves`
    that of the waves.
    """
    respondents, targets, items = (folder / name for name in TABLES)
    has_targets, notes = choices.method != "existing", []
    if choices.targets or not has_targets:
        notes = _on_assumed_shares(read_target_table(targets), choices)
        write_table(pd.DataFrame(choices.targets, columns=COLUMNS), targets)
    read = read_inputs(Inputs(respondents, targets if has_targets else None))
    options = _options(choices, read.respondents, levels or {}, waves)
    if options.wave:
        responses = responses.rename(columns={"wave": options.wave})
    tables = replace(
        read,
        notes=(*read.notes, *notes),
        responses=NumberedTable("responses.csv", responses),
        items=read_items_table(items, with_checks=True),
        levels=levels or {},
        groups=[Definition(**fields) for fields in choices.groups],
    )
    people = replace(_with_exclusions(tables.respondents, choices), name="the study")
    try:
        return weigh_tables(replace(tables, respondents=people), options, begin)
    except EmptyMargin as absent:
        raise Refused(
            f"Nobody to weigh has a level of {absent.variable}, so its targets cannot be met. Set "
            "up a run without that margin, or choose Weigh the answers, which leaves it out."
        ) from absent
    except EmptyLevel as empty:
        raise Refused(
            f"The level {empty.cause}, but nobody in it has answered yet. Recruit from that group, "
            "or set up a run that merges the level with another."
        ) from empty
    except ThinWave as thin:
        raise Refused(on_page(thin.args[0])) from thin
    except Unmatched as error:
        raise Refused(f"The targets do not fit: {error.cause}. Correct them.") from error


def input_hash(folder: Path, responses: pd.DataFrame) -> str:
    """Return a checksum of all that a run was weighed from."""
    digest = hashlib.sha256()
    for name in TABLES:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    for _, cells in responses.items():
        codes, texts = pd.factorize(cells)
        digest.update(json.dumps(texts.tolist()).encode())
        digest.update(codes.astype("<i4"))
    return digest.hexdigest()


def _options(
    choices: Choices, people: Table, demographics: Collection[str], waves: Sequence[str]
) -> Options:
    """Name those columns of the design that were chosen, and that the respondents have."""

    def column(name: str, is_chosen: bool) -> str | None:
        own = own_column(name, demographics)
        return own if is_chosen and own in people.frame else None

    return replace(
        choices.options(),
        cluster=column("cluster", choices.by_event),
        strata=column("stratum", choices.by_stratum),
        wave=column("wave", choices.by_wave),
        wave_order=waves if choices.by_wave else (),
    )


def _on_assumed_shares(own_targets: Table, choices: Choices) -> list[str]:
    """Warn where a run goes without the shares that undo the study's oversampling."""
    kept = {key for variable, *_ in choices.targets for key in variable_keys(variable)}
    lost = [name for name in assumed_variables(own_targets) if variable_keys(name)[0] not in kept]
    if not lost:
        return []
    advice = "add it to the uploaded targets" if choices.targets else "rake to the study’s targets"
    return [
        f"This run drops the study’s assumed shares of {listed(lost)}. A group that was "
        f"oversampled there may count for too much in every figure: {advice}."
    ]


def _with_exclusions(table: Table, choices: Choices) -> Table:
    reasons, links = table.column("excluded"), table.column("link")
    if choices.with_flagged:
        reasons = reasons.mask(reasons.str.startswith(FLAGGED), "")
    is_left_out = links.isin(choices.without_links) & (reasons != PILOT)
    reasons = reasons.mask(is_left_out, LINK_LEFT_OUT + links)
    people = table.frame.assign(excluded=reasons)
    return replace(table, frame=people.assign(base_weight=base_weights(people).astype(str)))
