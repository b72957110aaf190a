import pytest

from civiq.cli import main
from tests.fixtures.study import read_rows


@pytest.fixture
def weigh(tmp_path, capsys):
    """Run `civiq weigh` in this process. A keyword gives a file's text, or its path."""

    def run(respondents, *flags, **files):
        def path_of(name, text):
            if isinstance(text, str):
                (tmp_path / f"{name}.csv").write_text(text)
                return str(tmp_path / f"{name}.csv")
            return str(text)

        words = [path_of("respondents", respondents), "--out", str(tmp_path / "out")]
        for name, text in files.items():
            words += [f"--{name.replace('_', '-')}", path_of(name, text)]
        code = main(["weigh", *words, *map(str, flags)])
        return Outcome(code, *capsys.readouterr(), tmp_path / "out")

    return run


class Outcome:
    def __init__(self, code, printed, errors, folder):
        self.code, self.printed, self.errors, self.folder = code, printed, errors, folder

    def rows(self, name):
        assert self.code == 0, self.errors
        return read_rows(self.folder / f"{name}.csv")

    @property
    def weights(self):
        return {row["respondent_id"]: float(row["weight"]) for row in self.rows("weights")}

    @property
    def shares(self):
        rows = self.rows("distributions")
        return {(row["item_id"], row["label"]): float(row["share"] or 0) for row in rows}

    @property
    def refusal(self):
        assert self.code == 1
        assert not self.folder.exists()
        return self.errors
