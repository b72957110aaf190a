from governance.covenant.terms import Terms
from tests.fixtures.site import PHONE, assert_usable


def test_the_text_that_was_reviewed_is_the_text_that_is_published(open_as, study, staff):
    page = open_as(staff.governance, "/studies/harbour/governance/covenant/", PHONE)
    page.get_by_text("Start from a draft").click()
    page.get_by_label("Forbidden uses").fill('"Piracy" & <theft>\nSmuggling')
    page.get_by_role("button", name="Review before publishing").click()
    page.get_by_role("button", name="Back to editing").click()
    page.get_by_role("button", name="Review before publishing").click()
    page.get_by_role("button", name="Publish version 1").click()
    page.get_by_text("See the public page").click()
    page.get_by_text("How to cite it").wait_for()
    assert_usable(page)
    covenant = study.covenants.get()
    assert covenant.forbidden_uses == ['"Piracy" & <theft>', "Smuggling"]
    assert covenant.agreement == Terms.draft(study).agreement
