"""The table for outside translators."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from items.translations import progress
from items.translations.exchange import Imported, export_translations, import_translations
from items.translations.models import Translation
from items.translations.services import approve
from studies.errors import Refused
from tabular.errors import InputError
from tests.fixtures.study import read_rows, write_rows
from tests.items.translations import ESCALA, HERE, TEXTO, reword, translate

OPTIONS = {f"option_{number}": option for number, option in enumerate(ESCALA, start=1)}


def row(code, **changes):
    return {"item_id": code, "revision": 1, "language": "es", "text": TEXTO} | OPTIONS | changes


@pytest.fixture
def bring(study, staff, items, tmp_path):
    def import_rows(*rows):
        path = write_rows(tmp_path / "es.csv", rows)
        return import_translations(study=study, language="es", path=path, by=staff.editor)

    return import_rows


def test_a_filled_in_export_arrives_unapproved_and_twice_changes_nothing(
    study, staff, items, bring, tmp_path
):
    translate(items[0], staff.editor2)
    export_translations(study=study, language="es", path=tmp_path / "out.csv", by=staff.lead)
    rows = read_rows(tmp_path / "out.csv")
    assert (rows[1]["original_text"], rows[1]["option_5"]) == ("Nets cost too much.", ESCALA[4])
    rows[1]["text"] = "Las redes cuestan demasiado."
    assert bring(*rows) == Imported(added=1, unchanged=1, blank=1)
    assert progress.counts(study, "es") == {"missing": 1, "waiting": 2, "approved": 0}
    with pytest.raises(Refused, match="different editor"):
        approve(translation=progress.latest(items[1].revision, "es"), by=staff.editor)

    correction = translate(items[1], staff.editor2, "Las redes son muy caras.")
    reword(items[0], text="Open the harbour.")
    assert bring(*rows) == Imported(added=0, unchanged=2, blank=1)
    assert progress.latest(items[1].revision, "es") == correction
    assert study.audit_trail.filter(action="translations.imported").count() == 1


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (row("V9"), "no item 'V9'"),
        (row("V1"), "already in row 2"),
        (row("V2", revision=7), "no revision '7'"),
        (row("V2", revision=""), "no revision ''"),
        (row("V2", language="ar"), "language is 'ar', not es"),
        (row("V2", option_3=""), "option 3 has no translation"),
        (row("V2", option_6="Otro"), "only 5 options"),
        (row("K1", option_5=""), "reworded after this table was made"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(items, bring, bad, fault):
    reword(items[2], text="What was landed first?")
    with pytest.raises(InputError, match=f"es.csv, row 3: .*{fault}"):
        bring(row("V1", language="Español", revision="1.0"), bad)
    assert not Translation.objects.exists()


@pytest.mark.parametrize("choice", [{}, {"csv": ""}])
def test_a_download_can_be_uploaded_as_it_is(client, staff, items, choice):
    translate(items[0], staff.editor, '=1+1, "dos"\nlíneas', ("-", "+", "007", "1.0", "NA"))
    client.force_login(staff.lead)
    download = client.post(f"{HERE}es/export/", choice)
    upload = SimpleUploadedFile(download.filename, download.getvalue())
    page = client.post(f"{HERE}es/import/", {"file": upload}, follow=True).text
    assert "0 added for approval, 1 unchanged, 2 left out" in page
