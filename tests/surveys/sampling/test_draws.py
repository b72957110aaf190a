import csv
import io
import tempfile
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from civiq.demo import fieldwork as demo
from studies.accounts import staff as staffing
from studies.models import Role
from surveys import keys
from surveys.export.services import export_study
from surveys.models import Link, Stratum, Ticket, Wave
from surveys.sampling import codes
from surveys.sampling.models import Draw
from tests.fixtures.study import Phone, new_study, read_rows, write_rows
from tests.surveys.sampling.conftest import PEOPLE, SURVEY, upload


def rows_of(download):
    return list(csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig"))))


def everything_stored():
    return repr([list(model._base_manager.values()) for model in apps.get_models()]).lower()


def join(row):
    """Follow an invitation, and finish a block."""
    address, phone = urlsplit(row["ticket_address"]), Phone()
    phone.home = address.path
    if phone.get(f"{address.path}?{address.query}").status_code != 200:
        return False
    phone.join(row["ticket_code"])
    phone.describe()
    return phone.finish().status_code == 302


def test_neither_the_frame_nor_the_codes_are_kept(drawer, tmp_path, monkeypatch, settings):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("TMPDIR", str(scratch))
    # Somebody's name has strayed into the column of areas.
    write_rows(drawer.frame, [*PEOPLE, {"id": "member-x", "email": "", "area": "Quillfeather"}])
    with CaptureQueriesContext(connection) as queries:
        page = drawer.count()
        assert list(scratch.iterdir()) == []
        rows = rows_of(drawer.draw(page, accepts_exposure="on"))
    assert len(rows) == Ticket.objects.count() == 100
    assert list(scratch.iterdir()) == []
    files = b"".join(f.read_bytes() for f in settings.CIVIQ_HOME.rglob("*") if f.is_file())
    kept = f"{everything_stored()}{list(queries)}{drawer.client.cookies}{files}".lower()
    assert "shore" in kept
    codes = [spelt(row["ticket_code"]) for row in rows for spelt in (str, keys.as_typed)]
    secrets = ["member-", "frame.example", "quillfeather", "members.csv", *map(str.lower, codes)]
    assert [secret for secret in secrets if secret in kept] == []


def test_a_fault_in_the_frame_comes_back_from_its_process(drawer, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    write_rows(drawer.frame, [*PEOPLE, PEOPLE[0]])
    page = drawer.count(total=77)
    assert "members.csv, row 202: it repeats row 2" in page.text
    assert 'value="77"' in page.text
    assert list(scratch.iterdir()) == []


@pytest.mark.usefixtures("in_process")
class TestDrawing:
    def test_tickets_carry_their_stratums_probability_into_the_export(
        self, link, drawer, study, tmp_path
    ):
        page = drawer.update(drawer.count(), total=65, exact0=20)
        assert not Ticket.objects.exists()
        rows = rows_of(drawer.draw(page))
        assert Counter(row["area"] for row in rows) == {"Isle": 20, "Shore": 10, "Town": 35}
        drawn = Draw.objects.get().link
        assert (drawn.needs_ticket, drawn.mean_base_weight) == (True, 200 / 65)
        for row in rows:
            key = keys.ticket_key(salt=study.survey.salt, code=row["ticket_code"])
            assert drawn.tickets.get(pk=key).probability == (1 if row["area"] == "Isle" else 0.25)
        assert [join(rows[n]) for n in (0, -1, -2, 0)] == [True, True, True, False]
        export_study(study=study, folder=tmp_path / "out", by=None)
        people = read_rows(tmp_path / "out" / "respondents.csv")
        # Inverses of 1, 4 and 4, whose mean is 3.
        weights = sorted(float(person["base_weight"]) for person in people)
        assert weights == pytest.approx([1 / 3, 4 / 3, 4 / 3])
        numbers = {"Isle": 1, "Shore": 2, "Town": 3}
        assert Counter(drawn.respondents.values_list("design_stratum", flat=True)) == Counter(
            numbers[rows[n]["area"]] for n in (0, -1, -2)
        )

    def test_tickets_are_inserted_in_the_order_of_their_hashes(self, drawer):
        page, inserted = drawer.count(), []

        def watch(execute, statement, values, many, context):
            if "INSERT INTO surveys_ticket" in statement:
                inserted.extend(row[0] for row in values)
            return execute(statement, values, many, context)

        with connection.execute_wrapper(watch):
            drawer.draw(page)
        assert inserted == list(Ticket.objects.order_by("pk").values_list("pk", flat=True))
        assert len(inserted) == 100

    def test_a_double_submit_issues_one_set(self, drawer):
        page = drawer.count()
        drawer.draw(page)
        for changes in ({}, {"seed": 5}):
            assert drawer.draw(page, **changes).url == Draw.objects.get().get_absolute_url()
        assert drawer.draw(drawer.update(page)).status_code == 302
        assert Ticket.objects.count() == 100

    def test_a_submit_that_overtakes_another_issues_the_only_set(self, drawer, monkeypatch):
        page, hashed = drawer.count(), codes.hashed

        def overtaken(*given):
            monkeypatch.setattr(codes, "hashed", hashed)
            assert drawer.draw(page).status_code == 200
            return hashed(*given)

        monkeypatch.setattr(codes, "hashed", overtaken)
        assert drawer.draw(page).status_code == 302
        assert (Draw.objects.count(), Ticket.objects.count()) == (1, 100)

    def test_a_lost_list_is_voided_and_drawn_again_with_new_codes(self, link, drawer, study):
        lost = rows_of(drawer.draw(drawer.update(drawer.count(), factor0=2)))
        url = Draw.objects.get().get_absolute_url()
        assert drawer.draw(drawer.client.get(f"{url}again/")).url == url
        drawer.client.post(f"{url}void/")
        drawer.client.post(f"{url}void/")
        assert study.audit_trail.get(action="tickets.voided").detail == {"tickets": 100}
        again = rows_of(drawer.draw(drawer.client.get(f"{url}again/")))
        assert [row["id"] for row in again] == [row["id"] for row in lost]
        assert {row["ticket_code"] for row in again}.isdisjoint(row["ticket_code"] for row in lost)
        assert (join(lost[0]), join(again[0])) == (False, True)

    def test_a_rare_probability_is_refused_until_the_risk_is_accepted(self, drawer, study):
        page = drawer.update(drawer.count(), exact0=3)
        assert "Fewer than 10 tickets share the probability of “Isle”." in page.text
        assert "probability of &#x27;Isle&#x27;" in drawer.draw(page).text
        assert not Ticket.objects.exists()
        assert len(rows_of(drawer.draw(page, accepts_exposure="on"))) == 100
        detail = study.audit_trail.get(action="sample.drawn").detail
        assert detail["strata_accepted_with_too_few_tickets"] == 1
        assert detail["seed"] == Draw.objects.get().seed

    def test_nothing_is_issued_but_what_was_shown(self, drawer, tmp_path):
        page = drawer.count()
        other = write_rows(tmp_path / "other.csv", PEOPLE[1:])
        foreign = new_study("other").waves.get()
        links = Link.objects.count()
        assert "gave a new allocation" in drawer.draw(page, total=90).text
        assert "At most 200 people" in drawer.draw(page, total=900).text
        assert "not hold the same people" in drawer.draw(page, file=upload(other)).text
        assert "valid choice" in drawer.draw(page, wave=foreign.pk).text
        assert drawer.draw(page, census="altered").status_code == 400
        Wave.objects.update(state=Wave.State.CLOSED)
        assert "none is open or waiting" in drawer.draw(page).text
        assert (Link.objects.count(), Ticket.objects.count()) == (links, 0)

    def test_labels_stay_text(self, drawer):
        write_rows(drawer.frame, [person | {"area": '"><b>x'} for person in PEOPLE])
        page = drawer.count(total=5)
        drawer.draw(page, accepts_exposure="on")
        for shown in (page, drawer.client.get(Draw.objects.get().get_absolute_url())):
            assert "&lt;b&gt;x" in shown.text
            assert "<b>" not in shown.text

    def test_a_drawn_link_takes_no_other_codes(self, drawer, staff, client):
        drawer.draw(drawer.count())
        link = Draw.objects.get().link
        client.force_login(staff.field)
        url = f"{SURVEY}waves/links/{link.pk}/codes/"
        client.post(url, {"size": 5, "layout": "table", "nonce": "0" * 32})
        client.post(f"{url}off/")
        client.post(f"{url}void/", {"sets_seen": 0})
        assert "admits only its drawn sample" in client.get(url).text
        assert Link.objects.get(pk=link.pk).needs_ticket
        assert link.tickets.count() == 100

    def test_another_study_cannot_reach_a_draw(self, drawer, client):
        drawer.draw(drawer.count())
        other = new_study("other")
        client.force_login(staffing.add(study=other, username="o", roles=Role, by=None))
        url = Draw.objects.get().get_absolute_url().replace("harbour", "other")
        assert {client.post(url + end).status_code for end in ("", "void/", "again/")} == {404}

    def test_queries_do_not_grow_with_the_draws(self, drawer, client, count_queries):
        drawer.draw(drawer.count())
        pages = [f"{SURVEY}draws/", Draw.objects.get().get_absolute_url()]
        before = [count_queries(client.get, page) for page in pages]
        drawer.draw(drawer.count())
        assert Draw.objects.count() == 2
        assert [count_queries(client.get, page) for page in pages] == before


def test_the_demos_draw_is_marked_simulated(study, staff):
    Stratum.objects.filter(name="age").update(name="region")
    demo.add_drawn_sample(study, {"demo-researcher": staff.researcher})
    assert "simulated" in Draw.objects.get().link.name
    assert Ticket.objects.count() == demo.INVITED
