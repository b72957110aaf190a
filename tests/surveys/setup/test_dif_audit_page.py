from surveys.assignment import dif_audit
from tests.fixtures.site import PHONE, assert_usable
from tests.surveys.setup.conftest import SURVEY, actions


def test_an_empty_bank_says_what_to_do_first(desk):
    assert "Have two editors approve" in desk().open("audit/").text


def test_slips_change_nothing_and_say_why(desk, study, link):
    lead = desk()
    for count in (-1, "many", 10**30):
        assert lead.send("audit/", count=count).context["form"].errors
    assert "needs a key" in lead.send(f"audit/{study.items.get(code='V0').pk}/add/").text
    assert len(lead.open("audit/?show=what&words=%00").context["page"]) == 6
    assert dif_audit.counts(study) == (6, 0)
    assert actions(study, "survey.") == []


def test_staff_choose_items_on_a_phone(transactional_db, study, link, staff, open_as):
    page = open_as(staff.researcher, f"{SURVEY}audit/", PHONE)
    page.get_by_label("Wording, topic or ID").fill("fact 4")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name="Add K4").click()
    page.get_by_role("button", name="Take out K4").wait_for()
    assert page.locator("tbody tr").count() == 1
    page.get_by_label("Items to audit").fill("3")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved how many").wait_for()
    assert page.locator("tbody .badge").count() == 3
    assert study.items.get(code="K4").pk in dif_audit.chosen(study)
    assert_usable(page)
