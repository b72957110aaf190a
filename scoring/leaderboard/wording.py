"""Put the leaderboard's figures and verdicts into the reader's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from scoring.leaderboard.misses import Ground, Miss
from scoring.leaderboard.overview import Column
from scoring.leaderboard.ranks import Entry, Measure
from scoring.leaderboard.verdict import Standing, Verdict, standing
from scoring.report.by_group import Row
from scoring.runs.comparison import Gap
from surveys.language.reader import Reader


@dataclass(frozen=True)
class Words:
    """Say the leaderboard's phrases to one reader, as plain text."""

    reader: Reader

    def say(self, name: str, **values: object) -> str:
        return self.reader.say(f"board.{name}", **values)

    def title(self, measure: Measure) -> str:
        """Return a score's plain name. A score that has none keeps its own title."""
        name = f"score_{measure.name}"
        return self.say(name) if self.reader.has(f"board.{name}") else measure.title

    def full_title(self, measure: Measure) -> str:
        """Return a score's plain name, with the name that the papers give it."""
        plain = self.title(measure)
        return plain if plain == measure.title else f"{plain} ({measure.title})"

    def baselines(self, measure: Measure) -> list[dict[str, Any]]:
        """Return a score's baselines, each under its title in the reader's language."""
        return [
            each | {"title": self.say(name)} if self.reader.has(f"board.{name}") else each
            for each in measure.baselines
            for name in [f"baseline_{each['name']}"]
        ]

    def meaning(self, measure: Measure) -> str:
        if self.reader.has(f"board.means_{measure.name}"):
            return self.say(f"means_{measure.name}")
        return f"{measure.title} {measure.metric.meaning}."

    def figure(self, measure: Measure, value: float) -> str:
        """Return a score as a percentage, unless it is counted in points."""
        is_share = measure.metric.out_of == 1
        return self.reader.percent(value) if is_share else self.reader.number(value)

    def margin(self, value: float, low: float, high: float, out_of: int = 1) -> str:
        """Return the wider side of an interval in points. A margin above 0 never shows as 0."""
        points = 100 * max(value - low, high - value) / out_of
        return f"±{self.reader.number(max(points, 1) if points > 1e-6 else 0)}"

    def points(self, gap: float, out_of: int = 1) -> str:
        """Return a difference in points, with its sign."""
        points = round(100 * gap / out_of, 1)
        return f"{'+' if points > 0 else ''}{self.reader.number(points, 1)}"

    def span(self, gap: Gap, out_of: int = 1) -> str:
        return self.say(
            "span", low=self.points(gap.low, out_of), high=self.points(gap.high, out_of)
        )

    def size(self, gap: Gap, out_of: int = 1) -> dict[str, str]:
        """Return a difference and its interval in points, turned so that it is not negative."""
        turn = (-100 if gap.value < 0 else 100) / out_of
        low, high = sorted((turn * gap.low, turn * gap.high))
        figures = {"points": turn * gap.value, "low": low, "high": high}
        return {name: self.reader.number(each, 1) for name, each in figures.items()}

    def cell(self, measure: Measure, entry: Entry | None) -> dict[str, Any] | None:
        """Return a score, its margin, and how it stands against the constant answer."""
        if not entry:
            return None
        score, own = entry.score, standing(entry)
        return {
            "figure": self.figure(measure, score.value),
            "margin": self.margin(score.value, score.low, score.high, measure.metric.out_of),
            "standing": own.value,
            "said": self.say(f"standing_{own}"),
        }

    def skill(self, entry: Entry | None) -> dict[str, str] | None:
        """Return a skill with its range, which is far from even about it."""
        if not (entry and entry.skill):
            return None
        value, low, high = (
            self.reader.percent(entry.skill[key]) for key in ("value", "low", "high")
        )
        return {"figure": value, "span": self.say("span", low=low, high=high)}

    def verdict(self, verdict: Verdict) -> str:
        """Return the one sentence that opens the leaderboard."""
        if not verdict.entries:
            return self.say("none_yet")
        model, total = verdict.first.score.run.model, len(verdict.entries)
        return self.say(
            f"verdict_{verdict.phrase}", model=model, count=len(verdict.beating), total=total
        )

    def closer(self, column: Column) -> str:
        """Say how far the first model is ahead, and how sure that is."""
        verdict = column.verdict
        if not (verdict.rival and (lead := verdict.lead)):
            return self.say("closer_alone")
        return self.difference(column.measure, verdict.first, verdict.rival, lead)

    def difference(self, measure: Measure, first: Entry, second: Entry, gap: Gap) -> str:
        """Say how far one model is ahead of another. `gap` is the first less the second."""
        model, rival = (first, second) if gap.value >= 0 else (second, first)
        is_level = abs(gap.value) < measure.metric.out_of / 2000
        return self.say(
            "closer_clear" if gap.sign else "closer_level" if is_level else "closer_unclear",
            model=model.score.run.model,
            rival=rival.score.run.model,
            score=self.title(measure),
            **self.size(gap, measure.metric.out_of),
        )

    def constant_is(self, measure: Measure) -> str:
        """Explain a constant answer, and name the best one if it is the same on every scale."""
        side = measure.constant_side
        return self.say(f"constant_is_{side}" if side else "constant_is")

    def against_constant(self, measure: Measure, entry: Entry) -> str:
        """Say whether a model beats the constant answer, and how sure that is."""
        own = Standing.UNKNOWN if measure.constant is None else standing(entry)
        return self.say(
            f"constant_{own}",
            model=entry.score.run.model,
            score=self.title(measure),
            value=self.figure(measure, entry.score.value),
            constant=self.figure(measure, measure.constant or 0),
        )

    def variable(self, row: Row) -> str:
        """Return the heading under which a group stands."""
        if row["variable"] == row["level"]:
            return self.say("named_groups")
        return capfirst(self.reader.of(row["variable"]).replace("_", " "))

    def group(self, row: Row) -> str:
        level = self.reader.of(row["level"])
        return level if row["variable"] == row["level"] else f"{self.variable(row)}: {level}"

    def miss(self, miss: Miss | None) -> str:
        """Name the group that a model misses most, or else the one for which it scores lowest."""
        if not miss:
            return self.say("miss_none")
        name = f"miss_{miss.ground}"
        if miss.ground is Ground.CLEAR and not miss.is_surely_worst:
            name += "_widest" if miss.row is miss.lowest else "_not_lowest"
        points = self.size(gap_of(miss.row))["points"]
        return self.say(name, group=self.group(miss.row), points=points)

    def doubts(self, miss: Miss | None, groups: int) -> Iterator[str]:
        """Say how sure a miss is, sentence by sentence."""
        if not miss:
            return
        yield self.say("sure_gap", count=groups, span=self.span(gap_of(miss.row)))
        yield self.say(f"sure_{miss.ground}")
        if miss.row["modelled"] and miss.ground is not Ground.MODELLED:
            yield self.say("sure_confirmed" if miss.ground is Ground.CLEAR else "sure_is_modelled")
        if miss.is_surely_worst and groups > 1:
            yield self.say("sure_worst")
        if miss.also:
            yield self.say("miss_also", count=len(miss.also), group=self.group(miss.also[0]))


def gap_of(row: Row) -> Gap:
    return Gap(row["gap"], row["gap_low"], row["gap_high"])
