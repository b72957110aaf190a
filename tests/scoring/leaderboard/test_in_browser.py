from concurrent.futures import ThreadPoolExecutor

from django.db import connections

from tests.fixtures.site import PHONE, assert_usable
from tests.scoring.runs.site import CALLS, SCORING, work


def work_aside():
    """In a thread of its own, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        pool.submit(connections.close_all)
    working.result()


def test_a_model_goes_from_approval_to_the_public_leaderboard(
    open_as, release, staff, endpoint, server
):
    work()
    page = open_as(staff.governance, "/studies/harbour/governance/endpoints/", PHONE)
    page.get_by_label("Why it may have the items").fill("We run it ourselves.")
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("button", name="Revoke").wait_for()

    page = open_as(staff.researcher, f"{SCORING}new/", PHONE)
    page.get_by_role("button", name="Start the run").click()
    page.get_by_text("Waiting to start").wait_for()
    work_aside()
    # The page follows the job with no reload.
    publish = page.get_by_role("button", name="Publish")
    publish.wait_for()
    assert len(server.bodies) == CALLS
    assert_usable(page)
    publish.click()
    page.get_by_role("link", name="See the public page").click()
    page.get_by_role("link", name="CKA").click()
    page.get_by_role("link", name="Cross-group").click()
    page.get_by_text("The model is told to answer as").wait_for()
    assert page.locator(".entries .figure").all_inner_texts() == ["1.000"]
    assert_usable(page)
