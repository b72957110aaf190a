"""Take people who withdrew out of a stored run."""

from collections.abc import Collection
from pathlib import Path

from tabular.staging import staged_file

# A run's files with a row for each person. Each row is one line, and starts with their id.
PERSONAL = ("weights.csv", "replicates.csv", "people.csv")


def is_whole(folder: Path, respondents: int) -> bool:
    """Nobody who was weighed has withdrawn since."""
    return (folder / "people.csv").read_bytes().count(b"\n") == respondents + 1


def forget(folder: Path, exported_ids: Collection[str]) -> None:
    gone = {each.encode() for each in exported_ids}
    for path in filter(Path.exists, (folder / name for name in PERSONAL)):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if line.partition(b",")[0] not in gone]
        if len(kept) < len(lines):
            with staged_file(path) as draft:
                draft.write_bytes(b"".join(kept))


def forget_all(folder: Path) -> None:
    """As if everyone had withdrawn. Who answered which item served only later releases."""
    (folder / "asked.npz").unlink(missing_ok=True)
    for path in filter(Path.exists, (folder / name for name in PERSONAL)):
        with staged_file(path) as draft, path.open("rb") as rows:
            draft.write_bytes(rows.readline())
