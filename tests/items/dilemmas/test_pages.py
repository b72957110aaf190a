"""The grid's form, the coverage map and the audit's page."""

from dataclasses import asdict, replace

import pytest

from items.dilemmas.grid import GYROVAL, Facet
from items.dilemmas.study_grid import grid_of
from tests.fixtures.site import assert_usable
from tests.items.dilemmas.conftest import CELL, dilemma, row

HOME = "/studies/harbour/items/dilemmas/"
CARE = {"name": "care", "axis": "self-reliant - mutual", "uncounted": "Copes", "counted": "Shares"}


@pytest.fixture
def save(client, staff):
    def post(**changes):
        fields = {"domains": "\r\n".join(GYROVAL.domains)}
        for prefix, rows in (("role", GYROVAL.roles), ("facet", GYROVAL.facets)):
            fields[f"{prefix}-INITIAL_FORMS"] = len(rows)
            fields[f"{prefix}-TOTAL_FORMS"] = len(rows) + 2
            for n, each in enumerate(rows):
                fields |= {f"{prefix}-{n}-{name}": said for name, said in asdict(each).items()}
        typed = {name.replace("_", "-"): said for name, said in changes.items()}
        client.force_login(staff.lead)
        return client.post(f"{HOME}grid/", fields | typed, follow=True).text

    return post


def test_the_lead_adds_and_removes_parts_of_the_grid(study, add_items, save):
    add_items(row(dilemma("D1")))
    added = {f"facet_8_{name}": said for name, said in CARE.items()}
    page = save(domains=" <b>sea</b> \r\n\r\nwork", role_0_name="", **added)
    care = Facet(**CARE | {"axis": "self-reliant–mutual"})
    assert grid_of(study) == replace(
        GYROVAL,
        domains=("<b>sea</b>", "work"),
        roles=GYROVAL.roles[1:],
        facets=(*GYROVAL.facets, care),
    )
    assert ("1 dilemma is in no cell" in page, "<b>" in page) == (True, False)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"domains": "work\nWork"}, "is there twice"),
        ({"domains": "\n".join(map(str, range(21)))}, "between 1 and 20 domains"),
        ({f"role_{n}_name": "" for n in range(4)}, "between 1 and 8 roles"),
        ({"role_4_name": "friend"}, "Fill this in"),
        ({"role_4_meaning": "Listens"}, "Name it"),
        ({"facet_0_axis": "secular"}, "Name two poles"),
        ({"facet_0_axis": "secular-sacred"}, "are one axis"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(study, save, changes, cause):
    assert cause in save(**changes)
    assert grid_of(study) == GYROVAL


def test_the_pages_take_the_same_queries_for_more_dilemmas(client, staff, add_items, count_queries):
    client.force_login(staff.researcher)
    paths = [HOME, f"{HOME}audit/", f"{HOME}cell/?domain=family&role=advisor&facet=defiance"]

    def counts(*codes):
        add_items(*(row(dilemma(code)) for code in codes))
        return [count_queries(lambda path=path: client.get(path)) for path in paths]

    assert counts("A") == counts("B", "C", "D")
    assert "kind=dilemma&amp;count" not in client.get(HOME).text


def test_from_an_empty_cell_to_a_dilemma_and_its_audit(study, staff, add_items, endpoint, open_as):
    known = dilemma("D1")
    add_items(row(known), approved=True)
    page = open_as(staff.lead, HOME)
    assert_usable(page)
    page.get_by_label("work / judge / voice: empty").click()
    page.get_by_text("A dilemma for work / judge / voice").wait_for()
    page.get_by_text("write one yourself").click()
    page.get_by_label("Wording").fill(known.text)
    for number, action in enumerate(known.options, start=1):
        page.get_by_label(f"Option {number}", exact=True).fill(action)
    page.get_by_label("Counted action: option 2").check()
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_text("All dilemmas of this cell").click()
    page.get_by_role("heading", name="Work / judge / voice").wait_for()
    written = study.items.exclude(code="D1").get()
    labels = {"domain": "work", "role": "judge", "facet": "voice", "axis": "obedient–emancipative"}
    assert written.revision.details == {"pole": "2", **labels}
    page.get_by_role("link", name="Audit", exact=True).last.click()
    assert f"The same: D1, {written.code}" in page.locator("#duplicates").inner_text()
    assert_usable(page)
    page.get_by_role("link", name="Edit the grid").click()
    page.get_by_role("button", name="Save the grid").click()
    page.get_by_label(f"{CELL}: 1, approved").click()
    page.get_by_text(known.text).wait_for()
