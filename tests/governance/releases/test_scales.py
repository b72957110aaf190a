"""A declared scale, from the bank to a release and its public sample."""

import shutil

import pandas as pd
from django.conf import settings

from tests.fixtures.instruments import add_answerers
from tests.governance.fixtures import publish_release
from weighting.dataset import read_dataset

FAITH = {"item_id": "F1", "text": "What is your faith?", "ordered": "no", "off_scale": "Pass"}
OPTIONS = {"option_1": "Baptist", "option_2": "Muslim", "option_3": "Pass"}


def test_a_declared_scale_is_released(study, staff, covenant, link, add_items):
    for name in ("weighting", "releases"):
        shutil.rmtree(settings.CIVIQ_HOME / name, ignore_errors=True)
    add_items(FAITH | OPTIONS, approved=True)
    add_answerers(link, 40)
    folder = publish_release(study, staff).folder
    items = {item.item_id: item for item in read_dataset(folder / "dataset.jsonl")}
    assert items["F1"].details == {"ordered": "no", "off_scale": "3"}
    table = pd.read_parquet(folder / "dataset.parquet").set_index("item_id")
    assert table.loc["F1", "details"]["off_scale"] == "3"
    assert table["format_version"].to_dict() == dict.fromkeys(items, 1) | {"F1": 3}
