import pytest

from tabular.atomic_files import staged_file, staged_folder
from tabular.errors import InputError


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() if path.is_file() else None
        for path in folder.rglob("*")
    }


def fill(folder, *names, then=None):
    with staged_folder(folder) as staged:
        for name in names:
            (staged / name).write_text("new")
        if then:
            raise then


def test_a_folder_appears_with_its_parents_and_the_usual_permissions(tmp_path):
    fill(tmp_path / "a" / "out", "x")
    assert contents(tmp_path) == {"a": None, "a/out": None, "a/out/x": "new"}
    assert (tmp_path / "a" / "out").stat().st_mode == (tmp_path / "a").stat().st_mode


def test_other_files_in_the_folder_are_left_alone(tmp_path):
    for name in ("x", "mine"):
        (tmp_path / name).write_text("old")
    fill(tmp_path, "x")
    assert contents(tmp_path) == {"x": "new", "mine": "old"}


@pytest.mark.parametrize("out", [".", "a/out"])
def test_an_interruption_changes_nothing(tmp_path, out):
    (tmp_path / "x").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / out, "x", "y", then=KeyboardInterrupt)
    assert contents(tmp_path) == {"x": "old"}


def test_no_file_moves_unless_all_can(tmp_path):
    (tmp_path / "y").mkdir()
    with pytest.raises(InputError, match="is not a file"):
        fill(tmp_path, "x", "y", "z")
    assert contents(tmp_path) == {"y": None}


@pytest.mark.parametrize(("out", "message"), [("x", "needs a folder"), ("x/out", "cannot be")])
def test_a_file_in_the_way_is_reported_and_kept(tmp_path, out, message):
    (tmp_path / "x").write_text("old")
    with pytest.raises(InputError, match=message):
        fill(tmp_path / out, "y")
    assert contents(tmp_path) == {"x": "old"}


def test_a_file_is_replaced_only_at_the_end(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("old")
    with staged_file(path) as staged:
        staged.write_text("new")
        assert path.read_text() == "old"
    assert contents(tmp_path) == {"t.csv": "new"}
