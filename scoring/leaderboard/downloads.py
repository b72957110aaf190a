"""A release's whole leaderboard as a file. It names no item, address or person."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from governance.releases.models import Release
from scoring.leaderboard import groups, orientations, ranks
from scoring.leaderboard.ranks import Measure
from scoring.report import by_group
from scoring.runs.models import Condition

FORMAT_VERSION = 1
FIGURES = ("value", "low", "high", "spread", "prompts", "refused", "invalid")
COLUMNS = ("score", "condition", "source", "rank", "model", "run", "date", *FIGURES, "tied_with")
SKILL = {"skill": "value", "skill_low": "low", "skill_high": "high"}
GROUP_COLUMNS = ("score", "condition", "source", "model", "run", *by_group.COLUMNS)


def as_json(release: Release) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "study": release.study.name,
        **_marks(release),
        "scores": [
            vars(measure) | {"note": measure.note, "entries": list(_entries(release, measure))}
            for measure in ranks.measures(release)
        ],
        "orientations": {each: orientations.of(release, each) for each in Condition.values},
        "groups": list(_groups(release)),
    }


def as_csv(release: Release) -> bytes:
    rows = []
    for score in as_json(release)["scores"]:
        shared = {"score": score["name"], "threshold": score["threshold"]}
        for entry in score["entries"]:
            rows.append(shared | entry | {"tied_with": " ".join(map(str, entry["tied_with"]))})
        for each in score["baselines"]:
            rows.append(shared | {"source": "baseline", "model": each["title"], **each})
    return _csv(release, rows, [*COLUMNS, "threshold", "unranked", *SKILL, "beats_constant"])


def groups_as_csv(release: Release) -> bytes:
    return _csv(release, list(_groups(release)), list(GROUP_COLUMNS))


def _marks(release: Release) -> dict[str, Any]:
    return {
        "release": release.version,
        "simulated": release.card["simulated"],
        "ground_truth": release.card.get("ground_truth", "measured"),
    }


def _csv(release: Release, rows: list[dict[str, Any]], columns: list[str]) -> bytes:
    import pandas as pd

    from tabular.writer import write_table

    whole = {name: "Int64" for name in ("rank", "run", "prompts") if name in columns}
    frame = pd.DataFrame(rows, columns=columns).astype(whole).assign(**_marks(release))
    with tempfile.TemporaryDirectory() as folder:
        write_table(frame, path := Path(folder) / "leaderboard.csv")
        return path.read_bytes()


def _groups(release: Release) -> Iterator[dict[str, Any]]:
    for condition in Condition.values:
        for model in groups.models(release, condition):
            run = model.run
            about = (model.score.name, condition, run.source, run.model, run.number)
            for row in model.rows or ():
                figures = (row[name] for name in by_group.COLUMNS)
                yield dict(zip(GROUP_COLUMNS, (*about, *figures), strict=True))


def _entries(release: Release, measure: Measure) -> Iterator[dict[str, Any]]:
    for condition in Condition.values:
        ranked, uploads = ranks.entries(release, measure.name, condition)
        for entry in (*ranked, *uploads):
            run = entry.score.run
            yield {
                "condition": condition,
                "source": run.source,
                "rank": entry.rank,
                "unranked": entry.unranked or None,
                "model": run.model,
                "run": run.number,
                "date": run.asked_on.isoformat(),
                **{name: getattr(entry.score, name) for name in FIGURES},
                **{column: entry.skill and entry.skill[key] for column, key in SKILL.items()},
                "beats_constant": entry.beats_constant and entry.beats_constant.value,
                "tied_with": [other.number for other in entry.ties],
            }
