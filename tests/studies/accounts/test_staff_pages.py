from playwright.sync_api import expect

from studies.access import roles_of
from studies.models import Role
from tests.fixtures.site import assert_usable
from tests.studies.accounts.people import STAFF


def test_a_lead_meets_a_namesake_invites_them_and_undoes_a_removal(study, staff, namesake, open_as):
    page = open_as(staff.lead, STAFF)
    page.get_by_label("Username").fill("ben")
    page.get_by_label("Researcher", exact=True).check()
    page.get_by_role("button", name="Add to the study").click()
    page.get_by_role("button", name="Choose another name").click()
    expect(page.get_by_label("Username")).to_be_focused()
    expect(page.get_by_label("Researcher", exact=True)).to_be_checked()
    page.get_by_role("button", name="Add to the study").click()
    expect(page.get_by_role("heading", name="Is this the person you mean?")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="Invite this account").click()
    page.get_by_role("link", name="field", exact=True).click()
    page.get_by_role("button", name="Remove field").click()
    expect(page.get_by_role("button", name="Cancel the invitation of ben")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("field is on the staff again.")).to_be_visible()
    assert roles_of(staff.field, study) == {Role.FIELD}
    assert namesake.invitations.get().roles == [Role.RESEARCHER]
