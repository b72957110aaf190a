from playwright.sync_api import expect

from governance.applications.models import Submission
from studies import mail
from studies.jobs import chores
from studies.models import Mail
from tests.fixtures.site import PHONE, assert_usable
from tests.governance.applicants import PASSWORD, PUBLIC, STATEMENT, link_in

ADA = "ada@example.org"


def press(page, name):
    page.get_by_role("button", name=name).click()


def sign_and_submit(page):
    for label in ("Surveillance", "Credit scoring", "I accept the covenant"):
        page.get_by_role("checkbox", name=label).check()
    page.get_by_label("Your full name").fill("Ada Marsh")
    press(page, "Sign and submit")
    page.get_by_text("Your request is in").wait_for()


def test_from_a_request_to_its_revocation(
    live_server, new_page, open_as, mail_server, release, board, pass_days
):
    def received(address, subject):
        mail.deliver_due()
        found = [m for m in mail_server.inbox if m["To"] == address and subject in m["Subject"]]
        return found[-1].get_content()

    def follow(subject):
        ada.goto(live_server.url + link_in(received(ADA, subject)))

    def judge(voter, reason, button, answer):
        page = open_as(voter, link_in(received(voter.email, "needs your vote")))
        page.get_by_label("Reason").fill(reason)
        press(page, button)
        page.get_by_text(answer).wait_for()
        return page

    def download():
        with ada.expect_download() as started:
            ada.get_by_role("link", name="dataset.parquet").click()
        assert (
            started.value.path().read_bytes() == (release.folder / "dataset.parquet").read_bytes()
        )
        return started.value.url

    ada = new_page(PHONE)
    ada.goto(live_server.url + PUBLIC)
    ada.get_by_role("link", name="Request access").first.click()
    ada.get_by_role("link", name="Create an account").click()
    ada.get_by_label("Email address").fill(ADA)
    press(ada, "Mail me a link")
    ada.get_by_role("heading", name="Check your mail").wait_for()
    follow("Confirm your address")
    for field in ada.locator("[type=password]").all():
        field.fill(PASSWORD)
    press(ada, "Save and sign in")
    for name, text in STATEMENT.items():
        ada.get_by_label(Submission.PARTS[name]).fill(text)
    assert_usable(ada)
    sign_and_submit(ada)
    assert release.covenant.digest in received(ADA, "Your signed copy")

    judge(board[0], "Who has the key?", "Return for changes", "Returned to the applicant")
    follow("needs changes")
    expect(ada.get_by_text("Who has the key?")).to_be_visible()
    ada.get_by_label("Safeguards").fill("One locked laptop. Only I have the key.")
    sign_and_submit(ada)

    governor = judge(board[0], "That answers it.", "Vote to approve", "Your vote is counted")
    expect(governor.locator("ins")).to_contain_text("Only I have the key.")
    assert_usable(governor)
    judge(board[1], "Good for the town.", "Vote to approve", "The request is decided")
    assert "Good for the town." in received(ADA, "is approved")
    follow("is approved")
    file = download()

    pass_days(181)
    chores.do_all()
    assert ada.goto(file).status == 403
    expect(ada.get_by_text("Your usage report was due")).to_be_visible()
    follow("report is overdue")
    ada.get_by_label("What you did with the data").fill("Scored three models.")
    ada.get_by_label("Incidents").fill("I put the files on a public drive.")
    ada.get_by_label("true and complete").check()
    press(ada, "Send the report")
    download()

    governor.goto(live_server.url + link_in(received(board[0].email, "An incident is reported")))
    expect(governor.locator("tbody .badge")).to_have_text(
        ["Allowed", "Refused: report overdue", "Allowed"]
    )
    governor.get_by_label("Reason").fill("The files were made public.")
    press(governor, "Revoke the grant")
    governor.get_by_text("The grant is revoked").wait_for()
    assert "The files were made public." in received(ADA, "is revoked")
    assert ada.goto(file).status == 403
    ada.get_by_role("link", name="Approved uses").click()
    expect(ada.get_by_role("article")).to_contain_text("Revoked")
    assert not Mail.objects.exclude(status="sent").exists()
