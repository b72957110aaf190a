"""What keeps the respondent's requests cheap, and that the short cuts change nothing."""

import re
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.middleware.csrf import _unmask_cipher_token
from django.test import RequestFactory

from civiq import wsgi
from studies.models import Study
from surveys import sql
from surveys.models import Answer, Consent, Link, Respondent, Spare, Survey, Wave
from surveys.pace import simulated_time
from tests.fixtures.study import JOIN

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def keep_connection(monkeypatch):
    """As the test client does: a server would close it for being inside the test's transaction."""
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)


def reply(application, path, fields, **environ):
    request = RequestFactory().post(path, urlencode(fields), FORM, **environ)
    started = []
    body = b"".join(application(request.environ, lambda *head: started.extend(head)))
    status, headers = started
    # The server works out the length, and a new visitor's secret is random.
    headers = {name: value.split("=")[0].strip() for name, value in headers}
    return status, headers | {"Content-Length": None}, body


@pytest.mark.parametrize(
    ("path", "fields", "environ", "status"),
    [
        (JOIN, {"q1": 2, "quietly": 1}, {}, "204"),
        (JOIN, {"q1": 2, "finish": 1}, {}, "302"),
        (JOIN, {"q1": 9, "quietly": 1}, {}, "400"),
        (JOIN, {"q1": 9}, {}, "400"),
        (JOIN, {"q1": 2}, {"REQUEST_METHOD": "PUT"}, "405"),
        (JOIN, {"q1": 2}, {"HTTP_HOST": "elsewhere.example"}, "400"),
        (JOIN, {f"x{n}": 1 for n in range(2000)}, {}, "400"),
        ("/join/unknown/", {"q1": 9}, {}, "404"),
    ],
)
@pytest.mark.usefixtures("keep_connection")
def test_a_save_gets_the_same_reply_by_the_short_cut(new_phone, path, fields, environ, status):
    asked = (f"{path}save/", {"block": new_phone().token(), **fields})
    line, headers, body = reply(wsgi.application, *asked, **environ)
    assert Answer.objects.filter(value=2).count() == (status < "400")
    assert line.startswith(status)
    usual_line, usual_headers, usual_body = reply(wsgi.site, *asked, **environ)
    assert (line, body) == (usual_line, usual_body)
    assert headers.items() >= usual_headers.items()


@pytest.mark.parametrize(
    ("method", "path", "forgery", "status"),
    [
        ("GET", "", {}, "200"),
        ("GET", "your-data/", {}, "200"),
        ("GET", "consent/9/", {}, "404"),
        ("GET", f"consent/{2**64}/", {}, "404"),
        ("GET", "wallet", {}, "301"),
        ("POST", "signal/", {}, "204"),
        ("POST", "blocks/", {}, "302"),
        ("POST", "blocks/", {"HTTP_X_CSRFTOKEN": ""}, "403"),
        ("POST", "withdraw/", {"HTTP_ORIGIN": "https://elsewhere.example"}, "403"),
        ("POST", "blocks/", {"CONTENT_LENGTH": "4000000"}, "413"),
    ],
)
@pytest.mark.usefixtures("keep_connection")
def test_so_do_pages_and_forms(new_phone, method, path, forgery, status):
    cookies = {name: each.value for name, each in new_phone().cookies.items()}
    cookies["csrftoken"] = token = "a" * 32
    header = "; ".join(f"{name}={value}" for name, value in cookies.items())
    environ = {"REQUEST_METHOD": method, "HTTP_COOKIE": header, "HTTP_X_CSRFTOKEN": token} | forgery
    (line, headers, body), usual = (
        reply(application, JOIN + path, {}, **environ)
        for application in (wsgi.application, wsgi.site)
    )
    masked = re.compile(rb'value="\w{64}"')
    assert line.startswith(status)
    assert (line, headers, masked.sub(b"", body)) == (*usual[:2], masked.sub(b"", usual[2]))


def test_a_spare_whose_answers_are_refused_stays_a_spare(link, new_phone):
    link.study.survey.block_size = 1
    link.study.survey.save()
    phone = new_phone()
    owner = re.search(r'data-owner="(\w+)"', phone.get(JOIN).text)[1]
    spares = phone.post(f"{JOIN}pack/", {"owner": owner}).json()["spares"]
    assert phone.save(spares[0]["token"], q1=9, quietly=1).status_code == 400
    assert (Spare.objects.count(), Answer.objects.count()) == (len(spares), 1)


@pytest.mark.parametrize("model", [Link, Wave, Study, Survey, Respondent, Consent])
def test_rows_read_by_plain_sql_equal_the_orms(new_phone, model):
    new_phone(age="Under 40")

    def fields(row):
        return {name: repr(value) for name, value in vars(row).items() if name != "_state"}

    (found,) = sql.instances((model,), model._meta.db_table)
    assert fields(found) == fields(model.objects.get())


def test_each_step_takes_few_queries(new_phone, count_queries):
    phone = new_phone(age="Under 40")
    token, phone.seconds = phone.token(), 0
    simulated_time.let_pass()
    counts = {
        "block page": count_queries(phone.get, JOIN),
        "save": count_queries(phone.save, token, q1=1, quietly=1),
        "finish": count_queries(phone.finish, token, quietly=1),
        "thanks page": count_queries(phone.get, JOIN),
        "handing out": count_queries(phone.another_block),
    }
    locks = 2 * connection.features.has_select_for_update
    most = {"block page": 6, "save": 5, "finish": 15, "thanks page": 10, "handing out": 22}
    assert all(counts[step] <= most[step] + locks for step in most), counts


@pytest.mark.usefixtures("keep_connection")
def test_the_form_to_withdraw_is_accepted_by_the_short_cut(new_phone):
    phone, path = new_phone(), f"{JOIN}withdraw/"
    phone.get(path)  # It has a token already, as after the consent form.
    cookies = {"HTTP_COOKIE": "; ".join(f"{c.key}={c.coded_value}" for c in phone.cookies.values())}
    *_, page = reply(wsgi.application, path, {}, REQUEST_METHOD="GET", **cookies)
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]+)"', page.decode()))
    line, *_ = reply(wsgi.application, path, form | {"confirm": "on"}, **cookies)
    assert (line[:3], Respondent.objects.count()) == ("302", 0)


@pytest.mark.parametrize("path", ["pack/", "save/", "keep/", "withdraw/", "recover/", "your-data/"])
@pytest.mark.usefixtures("keep_connection")
def test_every_form_that_the_short_cut_shows_has_the_browsers_own_token(new_phone, path):
    """On a shared device each page has a form, also those of views that check no token."""
    Link.objects.update(is_shared=True)
    phone = new_phone()
    owner = re.search(r'data-owner="(\w+)"', phone.get(JOIN).text)[1]
    header = "; ".join(f"{name}={each.value}" for name, each in phone.cookies.items())
    fields = {"owner": owner, "block": phone.token(), "q1": 9}
    method = "POST" if path in ("pack/", "save/", "keep/") else "GET"
    *_, body = reply(
        wsgi.application, JOIN + path, fields, HTTP_COOKIE=header, REQUEST_METHOD=method
    )
    tokens = re.findall(r'token\\?" value=\\?"(\w{64})', body.decode())
    assert set(map(_unmask_cipher_token, tokens)) == {phone.cookies["csrftoken"].value}
