import pytest

from tabular.reader import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as t.csv, and read it."""

    def save_and_read(content, required=("id",), optional=()):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required=required, optional=optional)

    return save_and_read
