import pytest
from playwright.sync_api import expect

from studies.models import Job
from tests.fixtures.site import PHONE, assert_usable
from weighting.exports.tasks import build_export


@pytest.mark.django_db(transaction=True)
def test_a_jobs_page_says_so_while_the_server_does_not_answer(study, staff, open_as):
    job = study.jobs.create(kind=build_export.name, started_by=staff.researcher)
    page = open_as(staff.researcher, job.get_absolute_url(), PHONE)
    notice = page.get_by_text("The server is not answering")

    page.context.set_offline(True)
    notice.wait_for()
    assert_usable(page)

    study.jobs.update(status=Job.Status.CANCELLED)
    page.context.set_offline(False)
    page.get_by_text("This was cancelled").wait_for()
    expect(notice).to_have_count(0)
