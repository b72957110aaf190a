"""The tables of scores that the terminal and the page both show, as text."""

from collections.abc import Mapping

from scoring.engine.protocol import CONDITIONS, DISTRIBUTIONS, PLAIN, PROBABILITIES
from scoring.kinds.registry import SCORERS
from scoring.report import checkpoints
from scoring.report.notes import NAMES
from scoring.report.table import Table, decimals, interval
from scoring.stats.comparison import Differences, compare, effect_of_prompting, every_score
from scoring.stats.intervals import Estimate
from scoring.stats.personas import PersonaResult
from scoring.stats.scorecard import Graded, Scorecard
from scoring.stats.scores import BASELINES, Score
from scoring.stats.verdicts import BeatsConstant

_METHODS = DISTRIBUTIONS | {PROBABILITIES: "Whole distributions"}


def tables_of(graded: Graded, against: Graded | None) -> list[Table]:
    card = graded.card
    groups = {"Scores": [name for name, score in card.scores.items() if score]}
    if whole := card.distributions:
        groups[_METHODS[whole.method]] = [*whole.scores]
    tables = [_table(title, names, graded, against) for title, names in groups.items() if names]
    for kind, found in card.findings.items():
        if found.scores:
            tables.append(_table(SCORERS[kind].title, [*found.scores], graded, against))
        data = {
            CONDITIONS[condition]: each.findings[kind].data
            for condition, each in graded.cards.items()
            if kind in each.findings
        }
        tables += (table for table in SCORERS[kind].tables(data) if table.rows)
    return [*tables, *map(_persona_table, graded.personas), *checkpoints.tables(graded)]


def _persona_table(result: PersonaResult) -> Table:
    group, names = result.group, [name for name, score in result.card.scores.items() if score]
    title = f"{group.name}{' (modelled)' if group.is_modelled else ''}"
    table = Table(title, [NAMES[name] for name in names])
    _add_scores(table, "Plain prompts", names, result.plain)
    _add_scores(table, f"As {result.persona or 'its persona'}", names, result.card)
    _add_differences(table, "The persona’s effect", names, result.effect)
    _add_baselines(table, names, result.card)
    return table


def _table(title: str, names: list[str], graded: Graded, against: Graded | None) -> Table:
    table = Table(title, [NAMES[name] for name in names])
    is_single = list(graded.cards) == [PLAIN]
    for condition, card in graded.cards.items():
        label = "This model" if is_single else f"{CONDITIONS[condition]} prompts"
        _add_scores(table, label, names, card)
    compared: dict[str, Differences] = {"Cross-group effect": effect_of_prompting(graded)}
    for condition, found in compare(graded, against).items() if against else ():
        compared[
            "Against the other run" + ("" if is_single else f", {CONDITIONS[condition].lower()}")
        ] = found
    for label, found in compared.items():
        _add_differences(table, label, names, found)
    _add_baselines(table, names, graded.card)
    return table


def _add_scores(table: Table, label: str, names: list[str], card: Scorecard) -> None:
    places = decimals(names[0], 4)  # The scores in one table share a scale.
    scores = [every_score(card).get(name) for name in names]
    table.add(label, [f"{s.estimate.value:z.{places}f}" if s else "" for s in scores], "main")
    table.add("95% interval", [_interval(names[0], s.estimate) if s else "" for s in scores])
    table.add("Standing", ["unranked" if s and s.unranked else "" for s in scores])
    spreads = [s and s.spread for s in scores]
    table.add("SD over prompts", ["" if each is None else f"{each:.4f}" for each in spreads])
    table.add("Threshold", [_verdict(s) if s else "" for s in scores])
    _add_skill(table, scores)


def _add_baselines(table: Table, names: list[str], card: Scorecard) -> None:
    places = decimals(names[0], 4)
    first = [every_score(card)[name] for name in names]
    for key, label in BASELINES.items():
        own = [score.baselines.get(key) for score in first]
        table.add(label, [f"{each.value:.{places}f}" if each else "" for each in own], "baseline")
    table.add("Items", [f"{score.items:,}" for score in first], "baseline")


def _add_skill(table: Table, scores: list[Score | None]) -> None:
    skills = [score.skill if score else None for score in scores]
    table.add("Skill", [f"{each.value:z.4f}" if each else "" for each in skills], "plain")
    table.add("95% interval", [f"{e.low:z.2f} to {e.high:z.2f}" if e else "" for e in skills])
    table.add("Beats a constant", [str((s and s.beats_constant) or "") for s in scores])


def _add_differences(
    table: Table, label: str, names: list[str], found: Mapping[str, Estimate]
) -> None:
    own = [found.get(name) for name in names]
    gap, bound = (f"+z.{decimals(names[0], usual)}f" for usual in (4, 3))
    table.add(label, [f"{each.value:{gap}}" if each else "" for each in own], "main")
    table.add("95% interval", [f"{e.low:{bound}} to {e.high:{bound}}" if e else "" for e in own])
    table.add("Verdict", [("a tie", "better", "worse")[e.sign] if e else "" for e in own])


def _interval(name: str, estimate: Estimate) -> str:
    return interval(name, estimate.low, estimate.high)


def _verdict(score: Score) -> str:
    if score.threshold is None:
        return ""
    if not score.reaches(score.estimate.value):
        return f"{score.threshold:g} missed"
    doubt = ", no skill" if score.beats_constant is BeatsConstant.NO else ""
    return f"{score.threshold:g} met{doubt}"
