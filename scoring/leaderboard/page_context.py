"""Turn the leaderboard's columns and groups into what its templates draw."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from governance.releases.models import Release
from scoring.leaderboard import groups, misses, overview, places
from scoring.leaderboard.overview import Column
from scoring.leaderboard.wording import Words, gap_of
from scoring.report import by_group
from scoring.runs import comparison
from scoring.runs.models import Run

Context = dict[str, Any]

MODELS_TOLD_OF = 3  # Sentences are written for this many of the highest models.


def table(words: Words, columns: list[Column], most: int | None = None) -> Context:
    """Return the verdict and the table, in which the constant answer stands where it scores."""
    lead, verdict = columns[0], columns[0].verdict
    runs = overview.runs_in(columns)
    own = [run for run in runs if not run.is_upload]
    rows = [_row(words, columns, run) for run in own[:most]]
    if (constant := lead.measure.constant) is not None:
        above = sum(entry.score.value > constant + 1e-9 for entry in verdict.entries[:most])
        rows.insert(above, _baseline(words, columns, "constant", skill=0))
    return {
        "verdict": words.verdict(verdict),
        "asked": words.say("asked_value" if lead.measure.kind == "value" else "asked"),
        "has_verdict": bool(verdict.entries),
        "headings": [_heading(words, column) for column in columns],
        "has_skill": constant is not None,
        "constant_is": words.constant_is(lead.measure),
        "width": 1 + (constant is not None) + len(columns),
        "rows": rows,
        "more": len(own) - len(own[:most]),
        "best": _baseline(words, columns, "best", skill=1),
        "uploads": [_row(words, columns, run) for run in runs if run.is_upload],
    }


def answers(words: Words, release: Release, condition: str, columns: list[Column]) -> Context:
    """Return the sentences on who is closer, who beats a constant answer, and whom they miss."""
    lead = columns[0]
    if not (highest := lead.verdict.entries[:MODELS_TOLD_OF]):
        return {}
    runs = [entry.score.run for entry in highest]
    first = runs[0].model
    return {
        "closer": words.closer(lead),
        "has_pair": len(runs) > 1,
        "upsets": [
            words.say("upset", score=words.title(measure), model=run.model, rival=first)
            for measure, run in overview.upsets(columns)
        ],
        "against_constant": list(
            dict.fromkeys(words.against_constant(lead.measure, entry) for entry in highest)
        ),
        "elsewhere": [
            words.say("beats_elsewhere", score=words.title(measure), model=run.model)
            for measure, run in overview.beating_elsewhere(columns)
        ],
        "misses": missed(words, groups.models(release, condition, runs)),
    }


def awaited(words: Words, release: Release) -> list[tuple[int, str]]:
    """Return each earlier release with the models of its leaderboard that this one lacks."""
    runs = sorted(places.awaited(release), key=lambda run: -run.release.version)
    return [
        (version, words.reader.listed(run.model for run in own))
        for version, own in groupby(runs, lambda run: run.release.version)
    ]


def missed(words: Words, models: Sequence[groups.Model]) -> list[Context]:
    """Return whom each model that has scores by group misses most, and how sure that is."""
    return [
        {
            "run": model.run,
            "ground": miss.ground.value if miss else "",
            "is_modelled": bool(miss and miss.row["modelled"]),
            "sentence": words.miss(miss),
            "doubts": list(words.doubts(miss, len(model.rows))),
        }
        for model in models
        if model.rows
        for miss in [misses.worst(model.rows)]
    ]


def matrix(words: Words, models: Sequence[groups.Model]) -> Context:
    """Return the table of groups against models, with the groups under their variables."""
    by_name = [{row["name"]: row for row in model.rows or ()} for model in models]
    every = {name: row for own in by_name for name, row in own.items()}
    reach = by_group.reach_of([row for own in by_name for row in own.values()])
    named = [miss and miss.row for miss in (misses.worst(model.rows or ()) for model in models)]

    def line(row: by_group.Row) -> Context:
        cells = [
            _gap(words, cell, reach) | {"is_named": cell is worst} if cell else None
            for own, worst in zip(by_name, named, strict=True)
            for cell in [own.get(row["name"])]
        ]
        return {"group": row, "cells": cells}

    return {
        "models": [
            {"run": model.run, **_share(words, score.value, score.low, score.high)}
            for model in models
            for score in [model.score]
        ],
        "blocks": [
            {"title": title, "rows": list(map(line, rows))}
            for title, rows in groupby(every.values(), words.variable)
        ],
        "is_all_modelled": all(row["modelled"] for row in every.values()),
    }


def of_group(words: Words, models: Sequence[groups.Model], name: str) -> Context:
    """Return one group's models, the highest for it first, and then the uploads."""
    found = [(m.run, row) for m in models for row in m.rows or () if row["name"] == name]
    found.sort(key=lambda each: (each[0].is_upload, -each[1]["value"]))
    reach = by_group.reach_of([row for _, row in found])
    return {
        "title": words.group(found[0][1]),
        "is_modelled": any(row["modelled"] for _, row in found),
        "rows": [
            {
                "run": run,
                **_share(words, row["value"], row["low"], row["high"]),
                "gap": _gap(words, row, reach),
            }
            for run, row in found
        ],
    }


def pair(words: Words, columns: list[Column], first: Run, second: Run) -> Context:
    """Return two models side by side, with the paired difference of each score that both have."""
    rows, sentences = [], {}
    for column in columns:
        measure, own, other = column.measure, column.of(first), column.of(second)
        row = _heading(words, column) | {
            "cells": [(first, words.cell(measure, own)), (second, words.cell(measure, other))],
            "constant": measure.constant is not None and words.figure(measure, measure.constant),
        }
        if own and other:
            (gap,) = comparison.gaps(own.score, [other.score])
            ahead, behind = (first, second) if gap.value > 0 else (second, first)
            row |= {
                "difference": words.points(gap.value, measure.metric.out_of),
                "span": words.span(gap, measure.metric.out_of),
                "ahead": ahead if gap.sign else None,
            }
            if column is columns[0]:
                verdict = "pair_clear" if gap.sign else "pair_unclear"
                sentences = {
                    "verdict": words.say(verdict, model=ahead.model, rival=behind.model),
                    "closer": words.difference(measure, own, other, gap),
                    "against_constant": [words.against_constant(measure, e) for e in (own, other)],
                    "constant_is": words.constant_is(measure),
                }
        if own or other:
            rows.append(row)
    skills = [words.skill(columns[0].of(run)) for run in (first, second)]
    return {"runs": [first, second], "rows": rows, "skills": any(skills) and skills, **sentences}


def _heading(words: Words, column: Column) -> Context:
    measure = column.measure
    return {"measure": measure, "title": words.title(measure), "meaning": words.meaning(measure)}


def _row(words: Words, columns: list[Column], run: Run) -> Context:
    lead, entry = columns[0], columns[0].of(run)
    unread = entry.score.refused + entry.score.invalid if entry else 0
    return {
        "run": run,
        "rank": entry and len(lead.verdict.entries) > 1 and entry.rank,
        "is_tied": bool(entry and entry.ties),
        "skill": words.skill(entry),
        "cells": [words.cell(column.measure, column.of(run)) for column in columns],
        "bar": entry and _length(entry.score.value / lead.measure.metric.out_of),
        # A reader should know when a low score comes of replies that were not answers.
        "unread": unread >= 0.05 and words.reader.percent(unread),
    }


def _baseline(words: Words, columns: list[Column], name: str, *, skill: int) -> Context:
    values = [getattr(column.measure, name) for column in columns]
    return {
        "baseline": name,
        "title": words.say(f"row_{name}"),
        "skill": {"figure": words.reader.percent(skill)},
        "cells": [
            None if value is None else {"figure": words.figure(column.measure, value)}
            for column, value in zip(columns, values, strict=True)
        ],
        "bar": _length(values[0] / columns[0].measure.metric.out_of),
    }


def _length(share: float) -> str:
    return f"{100 * max(share, 0):.1f}%"


def _share(words: Words, value: float, low: float, high: float) -> Context:
    return {"figure": words.reader.percent(value), "margin": words.margin(value, low, high)}


def _gap(words: Words, row: by_group.Row, reach: float) -> Context:
    is_clear = misses.ground(row) is misses.Ground.CLEAR
    return {
        "figure": words.points(row["gap"]),
        "span": words.span(gap_of(row)),
        "clear": row["verdict"] if is_clear else "",
        "x": [f"{50 + 48 * row[key] / reach:.1f}%" for key in ("gap_low", "gap", "gap_high")],
    }
