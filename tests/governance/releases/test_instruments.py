"""Dilemmas, open prompts and stories in runs, exports and releases, and no text in any of them."""

import json
import re
import shutil
from zipfile import ZipFile, is_zipfile

import pandas as pd
import pytest
from django.conf import settings
from django.core import mail
from django.db import connection

from civiq.cli import main
from studies.accounts import staff as staffing
from studies.jobs import chores
from studies.models import Role
from surveys.models import Answer
from surveys.respondent import withdrawal
from tests.fixtures.instruments import add_answerers, dilemma_row, prompt_row, story_row
from tests.fixtures.study import Phone, read_rows
from tests.governance.fixtures import finish, publish_release
from weighting.analysis.tasks import analyse_items
from weighting.dataset import read_dataset
from weighting.exports.choices import FORMATS, Choice
from weighting.exports.tasks import start_export

WORD = "zanzibarquay"
PLANTED = f"I served four years at {WORD}."


@pytest.fixture
def writers(link, add_items):
    for name in ("weighting", "releases", "exports"):
        shutil.rmtree(settings.CIVIQ_HOME / name, ignore_errors=True)
    add_items(dilemma_row("D1"), prompt_row("P1"), story_row("S1"), approved=True)
    return add_answerers(link, 120, write=lambda rng: PLANTED)


def test_each_kind_is_released_and_loads_in_other_tools(study, staff, covenant, writers, client):
    import mlcroissant

    release = publish_release(study, staff)
    items = {item.item_id: item for item in read_dataset(release.folder / "dataset.jsonl")}
    assert (items["D1"].details["pole"], len(items["D1"].subgroups)) == ("2", 2)
    assert (items["P1"].shares, items["S1"].shares) == (None, None)
    assert all(items[f"S1#{number}"].shares for number in range(1, 21))
    assert items["S1#1"].details == {"story": "S1", "task": "attitude", "character": "Ana"}
    table = pd.read_parquet(release.folder / "dataset.parquet").set_index("item_id")
    assert set(table.index) == set(items)
    assert table.loc["S1", "details"]["values"] == items["S1"].details["values"]
    assert (release.card["contents"]["items"], release.card["contents"]["without_shares"]) == (
        15,
        0,
    )

    described = mlcroissant.Dataset(release.folder / "croissant.json")
    sampled = {row["sample/item_id"].decode() for row in described.records("sample")}
    assert {name for name in sampled if name[0] not in "VK"} == {"D1", "P1"}
    assert "Answered in writing" in client.get(f"{release.public_url}sample/").text
    assert "S1, the view of Ana: Custom 0" in (release.run.folder / "report.html").read_text()


def contents(path):
    """A file's bytes, with whatever it packs unpacked."""
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_json().encode()
    if not is_zipfile(path):
        return path.read_bytes()
    inner = path.with_name(f"{path.name}-unpacked")
    with ZipFile(path) as archive:
        archive.extractall(inner)
    packed = b"".join(contents(file) for file in list(inner.rglob("*")) if file.is_file())
    shutil.rmtree(inner)
    return packed


def tables_holding(word):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found |= {table} if word in repr(cursor.fetchall()) else set()
    return found


def crawl(client, *starts):
    """Every page that links lead to, each kind of address at most a few times."""
    waiting, pages, shapes = list(starts), {}, {}
    while waiting:
        path = waiting.pop()
        shape = shapes.setdefault(re.sub(r"\d+|\?.*", "", path), [])
        if path in pages or (len(shape) >= 2 and not re.search(r"/main/\d+/$", path)):
            continue
        shape.append(path)
        response = client.get(path, follow=True)
        pages[path] = body = response.getvalue()
        assert response.status_code < 500, path
        if "html" in response.get("Content-Type", ""):
            waiting += re.findall(r'href="(/(?:studies|benchmarks)/[^"#]*)', body.decode())
    return pages


def test_a_written_answer_is_in_its_own_row_and_nowhere_else(
    study, staff, covenant, writers, client, tmp_path, caplog, capfd, monkeypatch, counted_once
):
    monkeypatch.setattr("civiq.commands.export.open_database", lambda: None)
    caplog.set_level("DEBUG")
    phone = Phone()
    phone.join()
    phone.describe(age="Under 40")
    while not (asked := Answer.objects.filter(item__code="P1", status="pending").first()):
        if Answer.objects.filter(status="pending"):
            phone.finish()
        before = Answer.objects.count()
        phone.another_block(kind="prompt")
        assert Answer.objects.count() == before + 1
    assert phone.save(**{f"w{asked.position}": PLANTED * 200}).status_code == 400
    phone.finish(**{f"w{asked.position}": PLANTED})

    release = publish_release(study, staff)
    finish(analyse_items.start(study=study, by=staff.researcher, wave="main"))
    chores.do_all()
    out = tmp_path / "out"
    for number, suffix in enumerate(FORMATS):
        shape = ("long", "wide")[number % 2]
        main(
            [
                "export",
                "--study=harbour",
                f"--out={out / suffix}",
                "--format",
                suffix,
                "--shape",
                shape,
            ]
        )
    finish(start_export(study=study, choice=Choice(), by=staff.researcher))
    main(["export", "--study=harbour", f"--out={out}"])
    tables = [f"--{name}={out / name}.csv" for name in ("targets", "responses", "items")]
    assert main(["weigh", str(out / "respondents.csv"), *tables, f"--out={out}/weighed"]) == 0

    client.force_login(staffing.add(study=study, username="all", roles=Role, by=None))
    items = [f"/studies/harbour/items/{study.items.get(code=c).pk}/" for c in ("D1", "P1", "S1")]
    found = crawl(client, "/studies/harbour/", release.public_url, *items[::-1])
    assert len(found) > 40
    files = [f for folder in (out, settings.CIVIQ_HOME) for f in folder.rglob("*") if f.is_file()]
    assert {"dataset.parquet", "report.html", "items.dta", "items.sav"} <= {f.name for f in files}
    found |= {file: contents(file) for file in files}
    found["logs"] = (caplog.text + "".join(capfd.readouterr())).encode()
    found["mail"] = json.dumps([message.body for message in mail.outbox]).encode()
    assert [place for place, body in found.items() if WORD.encode() in body] == []
    assert tables_holding(WORD) == {"surveys_answer"}

    with_texts = ["export", "--study=harbour", f"--out={out}", "--with-texts"]
    assert main([*with_texts, "--format=csv"]) == 1
    main(with_texts)
    assert "can identify its writers" in capfd.readouterr().err
    assert [row["text"] for row in read_rows(out / "texts.csv")] == [PLANTED] * 121
    Answer.objects.filter(item__code="P1").exclude(respondent=writers[0]).update(value="Other.")
    withdrawal.withdraw(study=study, key=writers[0].pk)
    assert tables_holding(WORD) == set()
