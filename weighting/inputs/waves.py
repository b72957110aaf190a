"""Read who took part in which wave, and match each answer to its person in its wave.

A row of the respondents is one person in one wave. Someone who took part twice has two rows, which
have ids of their own while the run lasts.
"""

from dataclasses import replace

import pandas as pd

from tabular.errors import InputError
from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.estimation.subgroups import Grouping, grouping_of
from weighting.inputs.files import Tables
from weighting.inputs.respondents import without_excluded
from weighting.inputs.targets import level_key
from weighting.inputs.wave_order import in_time_order
from weighting.run_options import Options

# The columns that keep each row's own id and number, where people have several rows. No file has
# such a header, since headers are stripped.
PERSON, _ROW = " person", " row"
OTHER_WAVE = "in another wave than its respondent"


def with_waves(tables: Tables, options: Options) -> tuple[Tables, Options]:
    """Return tables in which each answer has one row of respondents, and options with the order."""
    if not options.wave:
        return tables, options
    if tables.responses and tables.responses.find(options.wave):
        tables = replace(tables, respondents=_with_column(tables, tables.responses, options.wave))
    weighed, _ = without_excluded(tables.respondents)
    if weighed.frame.empty:
        return tables, options
    order, notes = _order(waves_of(weighed, options).levels, options, tables)
    tables = _matched(replace(tables, notes=(*tables.notes, *notes)), options.wave)
    return tables, replace(options, wave_order=order)


def waves_of(table: Table, options: Options) -> Grouping:
    """Divide the respondents into waves, in the order that the options give."""
    assert options.wave
    waves = grouping_of(str(table.column(options.wave).name), table, options.wave_order)
    if (waves.codes < 0).any():
        raise table.error(
            table.frame.index[waves.codes.argmin()],
            f"{waves.variable} is blank, but everyone needs a wave: fill it in, or exclude them.",
        )
    return waves


def with_own_ids(table: Table) -> Table:
    """Give people who have several rows the id and the row's number that their file gave them."""
    if PERSON not in table.frame:
        return table
    ids = {str(table.column("respondent_id").name): table.frame[PERSON]}
    frame = table.frame.assign(**ids).drop(columns=PERSON)
    return replace(table, frame=frame.set_index(_ROW) if _ROW in frame else frame)


def _with_column(tables: Tables, responses: Table, column: str) -> Table:
    """Where only the answers name waves, give each person a row for each that they answered in."""
    people = tables.respondents
    if people.find(column):
        return people
    people.require_unique("respondent_id")
    counting, _ = without_excluded(responses)
    waves = counting.column(column).astype(str)
    if (waves == "").any():
        raise responses.error((waves == "").idxmax(), f"{waves.name} is blank: fill it in.")
    pairs = pd.DataFrame({"id": counting.column("respondent_id").astype(str), "wave": waves})
    pairs = pairs[~pairs.assign(wave=_keys(waves)).duplicated()]
    ids = people.column("respondent_id")
    frame = people.frame.join(pairs.set_index("id")["wave"].rename(waves.name), on=ids.name)
    frame = frame.fillna({waves.name: ""}).assign(**{_ROW: frame.index})
    # Each row needs a number of its own, so a person's further rows follow the file's last.
    again = frame.index.duplicated()
    frame.index = frame.index.where(~again, frame.index.max() + again.cumsum())
    return _excluding(replace(people, frame=frame), frame[waves.name] == "", "answered in no wave")


def _order(names: list[str], options: Options, tables: Tables) -> tuple[list[str], list[str]]:
    """Return the waves from the earliest to the latest, and a note if that is only assumed."""
    assert options.wave
    given = list(map(level_key, options.wave_order))
    if given and (missing := [name for name in names if level_key(name) not in given]):
        raise InputError(f"The order of the waves lacks {listed(missing)}: name every wave.")
    if len(names) == 1:
        return names, [f"Everyone is in the wave {quoted(names[0])}, so there are no changes."]
    if ordered := names if given else in_time_order(names):
        return ordered, []
    first = list(dict.fromkeys(_keys(tables.respondents.column(options.wave))))
    ordered = sorted(names, key=lambda name: first.index(level_key(name)))
    return ordered, [
        message(
            f"The waves’ names do not tell their order, so it is that of {tables.respondents.name}:"
            f" {listed(ordered)}. If time ran otherwise, give the order",
            flag("--wave-order"),
            ".",
        )
    ]


def _matched(tables: Tables, column: str) -> Tables:
    """Match answers by their wave too, where they name one."""
    people, responses = tables.respondents, tables.responses
    is_panel = people.column("respondent_id").duplicated().any()
    if responses and responses.find(column):
        responses, strays = _without_strays(responses, people, column)
        if strays:
            note = (
                f"Left out: {counted(strays, 'answer')} that people gave in another wave than the "
                "one in which they are weighed."
            )
            tables = replace(tables, notes=(*tables.notes, note))
    elif responses and is_panel and _has_returners(people, column):
        raise InputError(
            f"Some people in {people.name} are in several waves, so {responses.name} needs the "
            f"column {quoted(column)} too, to say when each answer was given."
        )
    if not (is_panel and _has_returners(people, column)):
        return replace(tables, responses=responses)
    own_ids = people.frame.assign(**{PERSON: people.column("respondent_id")})
    people = _by_wave(replace(people, frame=own_ids), column)
    return replace(tables, respondents=people, responses=responses and _by_wave(responses, column))


def _has_returners(people: Table, column: str) -> bool:
    waves = _keys(people.column(column)).groupby(people.column("respondent_id").to_numpy())
    return bool((waves.nunique() > 1).any())


def _without_strays(responses: Table, people: Table, column: str) -> tuple[Table, int]:
    """Exclude the answers of known people who have no row in that wave, and count them."""
    weighed, _ = without_excluded(people)
    ids, waves = responses.column("respondent_id"), responses.column(column)
    counts = responses.frame.index.isin(without_excluded(responses)[0].frame.index)
    if (is_blank := counts & (waves == "")).any():
        raise responses.error(is_blank.idxmax(), f"{waves.name} is blank: fill it in.")
    rows = pd.MultiIndex.from_arrays([people.column("respondent_id"), _keys(people.column(column))])
    has_row = pd.MultiIndex.from_arrays([ids, _keys(waves)]).isin(rows)
    is_stray = counts & ~has_row & ids.isin(people.column("respondent_id"))
    lost = is_stray & ids.isin(weighed.column("respondent_id"))
    return _excluding(responses, is_stray, OTHER_WAVE), int(lost.sum())


def _excluding(table: Table, rows: pd.Series, reason: str) -> Table:
    """Give these rows a reason for being left out, unless they have one."""
    if not rows.any():
        return table
    name = table.find("excluded") or "excluded"
    reasons = table.frame.get(name, pd.Series("", table.frame.index)).astype(str)
    is_new = rows & table.frame.index.isin(without_excluded(table)[0].frame.index)
    frame = table.frame.assign(**{name: reasons.mask(is_new, reason)})
    return replace(table, frame=frame)


def _by_wave(table: Table, column: str) -> Table:
    ids = table.column("respondent_id")
    named = ids.astype(str) + " in " + _keys(table.column(column)).astype(str)
    return replace(table, frame=table.frame.assign(**{str(ids.name): named.where(ids != "", "")}))


def _keys(cells: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(cells)
    places, keys = pd.factorize(pd.Index([level_key(text) for text in spellings]))
    return pd.Series(pd.Categorical.from_codes(places[codes], keys), cells.index)
