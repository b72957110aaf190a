from django.conf import settings
from playwright.sync_api import expect

from items.bank import table_views
from items.bank.exchange import import_items
from items.table import read_items
from studies.jobs import worker
from tests.fixtures.site import assert_usable
from tests.fixtures.study import read_rows, value_row, write_rows
from tests.items.bank.conftest import BANK


def upload(client, path, *rows):
    with write_rows(path, rows).open("rb") as file:
        return client.post(f"{BANK}import/", {"file": file}, follow=True)


def download(reply, path):
    path.write_bytes(b"".join(reply.streaming_content))
    return path


def test_an_import_ends_at_its_new_drafts_shown_as_text(load, lead, tmp_path):
    load(value_row("V1"))
    marked = value_row("<i>V2", "<script>alert(1)</script>", topic='"><b>')
    reply = upload(lead, tmp_path / "mine.csv", value_row("V1"), marked)
    assert [item.code for item in reply.context["page"].items] == ["<i>V2"]
    assert "Items: 1 added as drafts, 1 unchanged." in reply.text
    assert not any(markup in reply.text for markup in ("<i>", "<script>alert", "<b>"))


def test_bad_rows_are_named_on_the_form(study, lead, tmp_path):
    reply = upload(lead, tmp_path / "mine.csv", value_row("V1"), value_row("V2", ""))
    assert reply.context["form"].non_field_errors() == ["mine.csv, row 3: item 'V2' has no text."]
    assert not study.items.exists()


def test_a_large_table_goes_to_the_worker_once(study, lead, tmp_path):
    rows = [value_row(f"V{n}", "Long. " * 800) for n in range(70)]
    for _ in range(2):
        job = upload(lead, tmp_path / "large.csv", *rows).context["job"]
    assert (study.jobs.count(), study.items.count()) == (1, 0)
    worker.run(job)
    assert "70 added as drafts" in lead.get(job.get_absolute_url(), follow=True).text

    job = upload(lead, tmp_path / "large.csv", *rows, value_row("V0")).context["job"]
    worker.run(job)
    page = lead.get(job.get_absolute_url()).text
    assert "large.csv, row 72: item_id" in page
    assert f'href="{BANK}import/">Choose a file again' in page
    assert "Resume" not in page
    assert list((settings.CIVIQ_HOME / "imports").iterdir()) == []


def test_the_blank_table_can_be_filled_in_and_imported(study, lead, tmp_path):
    path = download(lead.get(f"{BANK}import/template.csv"), tmp_path / "blank.csv")
    blanks = dict.fromkeys(path.read_text("utf-8-sig").strip().split(","), "")
    assert blanks.keys() >= {*value_row("V1"), "answer", "twin", "reversed", "passage"}
    write_rows(path, [blanks | value_row("V1")])
    assert import_items(study=study, path=path, by=None).added == 1


def test_what_matches_is_downloaded(study, load, lead, tmp_path, monkeypatch):
    load(value_row("V1"), value_row("V2", "Other words."), value_row("V3"))
    address = f"{BANK}export/?scope=all&q=harbour"
    path = download(lead.post(address, {"format": "xlsx"}), tmp_path / "out.xlsx")
    assert [row.item_id for row in read_items(path)] == ["V1", "V3"]
    assert study.audit_trail.latest("pk").detail == {"items": 2}
    monkeypatch.setattr(table_views, "MOST_EXCEL_ROWS", 1)
    assert "Choose CSV" in lead.post(address, {"format": "xlsx"}).text


def test_rows_are_ticked_moved_and_exported_in_a_browser(staff, load, open_as):
    load(*(value_row(f"V{n}") for n in range(5)), value_row("W", "Other words."))
    page = open_as(staff.lead, BANK)
    page.get_by_role("searchbox").fill("harb")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_label("Tick V1").click()
    page.get_by_label("Tick V3").click(modifiers=["Shift"])
    assert_usable(page)
    page.get_by_role("button", name="Move…").click()
    page.get_by_label("Topic").fill("Sundays")
    assert_usable(page)
    page.get_by_role("button", name="Move 3 items").click()
    assert page.get_by_role("status").inner_text() == "Moved 3 items."

    page.get_by_label("Tick every row").check()
    page.get_by_role("button", name="Export…").click()
    page.get_by_label("CSV").check()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    topics = [row["topic"] for row in read_rows(started.value.path())]
    assert topics == ["", "Sundays", "Sundays", "Sundays", ""]


def test_twelve_long_wordings_fit_the_first_screen(study, staff, load, open_as):
    text = (
        "Cities should pay for their own housing programs for families who were displaced by "
        "highway building, even if local taxes have to rise by {} percent as a result."
    )
    title = "Council debates the cost of housing for displaced families"
    study.sources.create(title=title, text="Text.", digest="1")
    about = {"topic": "Housing and displacement", "source_title": title}
    load(*(value_row(f"V-HCSN{n}", text.format(n), **about) for n in range(20)))
    study.items.update(assignee=staff.editor)
    study.is_demo = True  # Its ribbon takes a line.
    study.save()
    page = open_as(staff.lead, f"{BANK}?status=draft")
    bottoms = page.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => row.getBoundingClientRect().bottom)"
    )
    assert sum(bottom <= 800 for bottom in bottoms) >= 12
    assert page.locator("tbody a").first.inner_text() == text.format(0)

    page.set_viewport_size({"width": 375, "height": 740})
    page.get_by_label("Tick V-HCSN9").check()
    expect(page.get_by_role("button", name="Move…")).to_be_in_viewport()
    assert_usable(page)
