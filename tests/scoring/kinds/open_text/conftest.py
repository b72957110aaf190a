import pandas as pd
import pytest

from tests.items.similar.conftest import model_folder

__all__ = ["model_folder"]


@pytest.fixture(scope="session")
def arguments(shared_data):
    return pd.read_csv(shared_data / "arguments" / "arguments_by_source.csv")
