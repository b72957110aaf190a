"""Input that no database should meet, and input past the stated limits."""

import http.client
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from hashlib import sha256

from studies.api.middleware import BODY_BYTES
from tests.civiq.api.callers import OWN, STUDY, Script
from tests.fixtures import command_environment
from tests.fixtures.site import serving

HUGE = "9" * 30
ITEM = '{"nonce": "n", "kind": "value", "text": "T.", %s}'
CAP = 1 << 30


def test_what_no_database_takes_is_refused(study, staff):
    script = Script(staff.editor)
    for bad in (
        r'"topic": "\u0000"',
        r'"topic": "\ud800"',
        r'"\udfff": 1',
        r'"details": {"\u0000": "x"}',
        f'"answer": {HUGE}',
        f'"answer": "{HUGE}"',
        f'"answer": {"9" * 5000}',
        '"answer": 1e999',
        '"answer": NaN',
    ):
        assert script.call("items/", ITEM % bad, 400)["code"] == "invalid", bad
    for body in (b'{"text": "\xed\xa0\x80"}', b"[]", b"null", b"{", b""):
        assert script.call("items/", body, 400)["code"] == "invalid", body
    for query in ("q=%00", "topic=a%00", f"after={HUGE}", "topic=%ED%A0%80", "a&" * 2000):
        assert script.call(f"items/?{query}", expect=400)["code"] == "invalid", query
    for address in (
        f"items/{HUGE}/reviews/",
        f"jobs/{'9' * 5000}/",
        f"releases/{HUGE}/files/dataset.jsonl",
        f"releases/{2**40}/files/dataset.jsonl",
        "releases/1/files/%00",
        "/api/v1/studies/a%00/",
        "/api/v1/studies/%ED%A0%80/",
    ):
        assert script.call(address, expect=404)["code"] == "not_found", address
    assert "needs a slash" in script.call("items", {}, 404)["detail"]
    assert script.post(f"{STUDY}items/", {"text": "T."}).json()["code"] == "not_json"
    assert script.delete(f"{STUDY}items/")["Allow"] == "GET, POST"
    assert not study.items.exists()


def test_a_server_under_a_memory_cap_refuses_what_is_too_large_or_deep(tmp_path, empty_database):
    home = shutil.copytree(empty_database.parent, tmp_path / "home")
    with closing(sqlite3.connect(home / empty_database.name)) as db, db:
        db.execute(
            "INSERT INTO studies_user (id, username, password, first_name, last_name, email, "
            "is_superuser, is_staff, is_active, date_joined, link_salt, unconfirmed_email) "
            "VALUES (1, 'ada', '', '', '', '', 0, 0, 1, '2020-01-01', '', '')"
        )
        db.execute(
            "INSERT INTO studies_token (owner_id, name, digest, has_second_factor, created_at) "
            "VALUES (1, 't', ?, 0, '2020-01-01')",
            [sha256(b"secret").hexdigest()],
        )
    capped = ("prlimit", f"--as={CAP}", sys.executable, "-m", "civiq")
    with serving(tmp_path, program=capped) as url:

        def post(body, **headers):
            with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=20)) as to:
                usual = {"Authorization": "Bearer secret", "Content-Type": "application/json"}
                to.request("POST", f"{OWN}?a", body, usual | headers)
                reply = to.getresponse()
                return reply.status, json.load(reply)["detail"]

        # None of this body is sent, so the answer cannot have waited for it.
        assert post(None, **{"Content-Length": str(10 * CAP)})[0] == 413
        assert post(None, **{"Content-Length": str(BODY_BYTES + 1)})[0] == 413
        assert post(None, **{"Transfer-Encoding": "chunked"})[0] == 411
        assert post("{}", **{"Content-Type": "application/json; charset=hex"})[0] == 400
        for body, said in [
            ("[" * BODY_BYTES, "more than 8 levels"),
            ('{"a":' * (BODY_BYTES // 5), "more than 8 levels"),
            ('{"a":' * 9 + "1" + "}" * 9, "more than 8 levels"),
            ('{"a":' * 8 + "1" + "}" * 8, "takes no 'a'"),
            ("[" + "[]," * (BODY_BYTES // 3 - 2) + "[]]", "more than 1,000 values"),
            ("9" * BODY_BYTES, "too long"),
            ("{}".ljust(BODY_BYTES), "required"),
        ]:
            status, detail = post(body)
            assert (status, said in detail) == (400, True), detail


def test_pages_load_none_of_the_apis_libraries(tmp_path):
    code = "import sys, civiq.wsgi, django.urls as u; u.reverse('front'); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], env=command_environment(tmp_path)
    )
    assert b"surveys.respondent.views" in loaded.split()
    assert not {b"rest_framework", b"drf_spectacular"} & set(loaded.split())
