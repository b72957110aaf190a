"""What the tests of staff accounts share."""

import pytest
from django.test import Client

from studies import mail
from studies.accounts import staff as staffing
from studies.models import Role
from tests.fixtures.study import new_study
from tests.governance.applicants import PASSWORD, Person

STAFF = "/studies/harbour/staff/"
NEW = "a mended fishing net"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


def settled(user, email=""):
    """Give an account a password, and perhaps a confirmed address."""
    user.set_password(PASSWORD)
    user.email = email
    user.save()
    return user


def signs_in(name, password):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code == 302


def opens(link):
    return "run out" not in Client().get(link, follow=True).text


def choose_password(link, **more):
    browser = Client()
    page = browser.get(link)
    browser.page = browser.post(page.get("Location", link), CHOSEN | more, follow=True)
    return browser


@pytest.fixture
def lead(staff):
    return Person(staff.lead)


@pytest.fixture
def namesake(study):
    """Ben, who edits another study."""
    other = new_study("secret-study")
    ben = staffing.add(study=other, username="ben", roles=[Role.EDITOR], by=None)
    return settled(ben, "ben@elsewhere.example")


@pytest.fixture
def received(mail_server):
    """Deliver the mail, and return the texts that reached an address since the last call."""

    def take(address):
        mail.deliver_due()
        found = [each for each in mail_server.inbox if each["To"] == address]
        mail_server.inbox[:] = [each for each in mail_server.inbox if each["To"] != address]
        return [each.get_content() for each in found]

    return take
