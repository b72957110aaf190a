import pytest

from surveys.models import Survey, Ticket
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import read_rows
from tests.surveys.sampling.conftest import SURVEY


@pytest.mark.usefixtures("in_process")
def test_a_second_click_does_not_lose_the_list(live_server, new_page, drawer):
    page, sent = new_page(PHONE), []
    session = drawer.client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}{SURVEY}draws/")
    page.get_by_label("Frame").set_input_files(drawer.frame)
    page.get_by_label("Column that tells").fill("id")
    page.get_by_label("Columns that make").fill("Area")
    page.get_by_label("People to invite").fill("100")
    page.get_by_role("button", name="See the allocation").click()
    page.get_by_label("Exact size for Isle").fill("20")
    page.get_by_role("button", name="Update").click()
    page.get_by_text("0.4429").wait_for()
    assert_usable(page)
    page.get_by_label("The frame again").set_input_files(drawer.frame)
    page.on("request", lambda request: sent.append(request.method))
    with page.expect_download() as download:
        page.get_by_role("button", name="Draw and download").dblclick(delay=30)
    assert len(read_rows(download.value.path())) == Ticket.objects.count() == 100
    assert sent == ["POST"]


def test_a_lead_goes_from_an_impossible_plan_to_an_adopted_one(open_as, study, staff):
    page = open_as(staff.lead, f"{SURVEY}planner/", PHONE)
    page.get_by_label("People").fill("6000")
    page.get_by_label("Value items").fill("4000")
    page.get_by_label("Knowledge items").fill("6000")
    page.get_by_label("Knowledge items").press("Enter")
    page.get_by_role("link", name="cut the rest alike").click()
    page.get_by_label("Guess for Fishing").fill("0.5")
    page.get_by_role("button", name="Update the table").click()
    page.get_by_role("row", name="Fishing").get_by_text("Too few").first.wait_for()
    assert_usable(page)
    page.get_by_role("button", name="Adopt this plan").click()
    page.get_by_text("Adopted on").wait_for()
    assert Survey.objects.get().wanted_size == 97
