import os
from pathlib import Path

import pytest

from items.kinds.base import SCALE
from items.new_items import NewItem, add_items
from items.wording import Wording
from llms import embeddings
from tests.fixtures import lacking

MODEL_FOLDER = os.environ.get("CIVIQ_TEST_EMBEDDING_MODEL")


@pytest.fixture(autouse=True)
def no_model(monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path / "model"))


@pytest.fixture(scope="session")
def model_folder():
    """The real model, downloaded to the named folder if it is not there yet."""
    if not MODEL_FOLDER:
        lacking("needs the embedding model: name a folder for it in CIVIQ_TEST_EMBEDDING_MODEL")
    if not embeddings.is_in(Path(MODEL_FOLDER)):
        embeddings.download(Path(MODEL_FOLDER))
    return Path(MODEL_FOLDER)


@pytest.fixture
def write(study, staff):
    def add(*texts, kind="value", twin=None):
        new = [NewItem(kind, Wording(text, SCALE), twin=twin) for text in texts]
        return add_items(study=study, new=new, by=staff.editor)

    return add
