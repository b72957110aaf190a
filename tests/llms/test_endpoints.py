import re
from contextlib import nullcontext
from functools import partial

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from civiq.cli import main
from llms import endpoints, urls
from llms.models import StoredEndpoint
from studies.accounts import staff as staffing
from studies.errors import Refused
from tests.llms.faulty_server import chat, dead_url, serve
from tests.llms.providers import stand_in

FORM = {"name": "Local", "base_url": "http://localhost:8000/v1", "model": "m", "concurrency": 2}


@pytest.fixture
def admin(client, study):
    client.force_login(staffing.add_administrator(username="root"))
    return client


def trail(study):
    entries = study.audit_trail.filter(action__startswith="endpoint").order_by("pk")
    return [entry.action.removeprefix("endpoint.") for entry in entries]


def test_every_role_is_refused_everywhere(client, staff):
    stored = StoredEndpoint.objects.create(**FORM | {"base_url": dead_url()})
    addresses = [
        "/endpoints/" + re.sub("<.*>", str(stored.pk), str(each.pattern))
        for each in urls.urlpatterns
    ]
    for address in addresses:
        assert client.post(address).url.startswith("/sign-in/")
    for user in vars(staff).values():
        client.force_login(user)
        assert "/endpoints/" not in client.get("/password/").text
        for address in addresses:
            assert client.get(address).status_code == client.post(address, FORM).status_code == 403
    for act in (partial(endpoints.save, studies=[]), endpoints.try_out):
        with pytest.raises(PermissionDenied):
            act(endpoint=stored, by=staff.lead)
    with pytest.raises(PermissionDenied):
        endpoints.set_active(endpoint=stored, is_active=False, by=staff.lead)


def test_an_endpoint_is_added_changed_retired_and_restored_once_each(admin, study):
    form = FORM | {"studies": study.pk}
    for _ in range(2):
        admin.post("/endpoints/new/", form | {"base_url": FORM["base_url"] + "/chat/completions"})
    stored = StoredEndpoint.objects.get()
    assert stored.base_url == FORM["base_url"]
    for action in ("", "", "retire/", "retire/", "restore/"):
        admin.post(f"/endpoints/{stored.pk}/{action}", form | {"input_price": 2, "output_price": 8})
    stored.refresh_from_db()
    assert trail(study) == ["added", "changed", "retired", "restored"]
    assert stored.cost(500_000, 250_000) == 3


@pytest.mark.parametrize(
    "typed",
    [
        {"api_key_env": "sk-secret"},
        {"api_key_env": "sk-secret" * 30},
        {"base_url": "https://me:sk-secret@localhost/v1"},
        {"concurrency": 0},
        {"input_price": "nan"},
    ],
)
def test_bad_settings_are_refused_and_no_key_is_sent_back(admin, typed):
    page = admin.post("/endpoints/new/", FORM | typed)
    assert list(page.context["form"].errors) == list(typed)
    assert "sk-secret" not in page.text
    assert 'value="Local"' in page.text
    assert not StoredEndpoint.objects.exists()


def test_the_list_says_whether_a_key_is_set_in_constant_queries(admin, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as made:
            admin.get("/endpoints/")
        return len(made)

    StoredEndpoint.objects.create(**FORM | {"name": "First"})
    one = queries()
    StoredEndpoint.objects.create(**FORM, api_key_env="OUR_KEY")
    assert queries() == one
    assert "Not set" in admin.get("/endpoints/").text
    monkeypatch.setenv("OUR_KEY", "sk-secret")
    assert not re.search("Not set|sk-secret", admin.get("/endpoints/").text)


def test_trying_reports_what_a_real_server_can_do(admin, model_server):
    stored = StoredEndpoint.objects.create(name="Smol", base_url=model_server, model="smol")
    page = admin.post(f"/endpoints/{stored.pk}/try/", follow=True)
    assert "Its JSON fits the schema. It gives log probabilities." in page.text


def test_an_azure_address_is_stored_and_tried_as_it_was_pasted(admin):
    path = "/openai/deployments/ours/chat/completions?api-version=2024-10-21"
    with serve(lambda *_: chat('{"colour": "green"}')) as server:
        admin.post("/endpoints/new/", FORM | {"base_url": server.url.replace("/v1", path)})
        page = admin.post(f"/endpoints/{StoredEndpoint.objects.get().pk}/try/", follow=True)
    assert "Its JSON fits the schema." in page.text
    assert server.paths == [path]


@pytest.mark.parametrize(
    ("name", "behaviour", "words"),
    [
        ("openai-reasoning", {"reasoning": 400}, "fits the schema. It gives no log probabilities."),
        ("azure", {}, "five likeliest tokens only"),
        ("gemini", {"reasoning": 2000}, "took 2,007 tokens"),
        ("openai", {"filters": bool}, "refused the prompt"),
    ],
)
def test_trying_a_provider_reports_what_it_can_do(name, behaviour, words, db):
    root = staffing.add_administrator(username="root")
    with stand_in(name, lambda _: '{"colour": "green"}', **behaviour) as server:
        try:
            said = endpoints.try_out(endpoint=StoredEndpoint(base_url=server.url), by=root)
        except Refused as refusal:
            said = str(refusal)
    assert words in said


def test_trying_a_dead_server_names_the_cause(admin):
    stored = StoredEndpoint.objects.create(**FORM | {"base_url": dead_url()})
    assert "cannot be reached" in admin.post(f"/endpoints/{stored.pk}/try/", follow=True).text


def test_an_administrator_has_no_way_into_a_study(admin):
    assert admin.get("/studies/harbour/").status_code == 404


def test_a_lead_never_holds_a_working_link_to_an_administrators_account(client, study, staff):
    earlier = staffing.welcome_path(staff.editor)
    assert client.get(earlier).status_code == 302
    promoted = staffing.add_administrator(username="EDITOR")
    assert client.get(earlier).context["validlink"] is False
    assert client.get(staffing.welcome_path(promoted)).status_code == 302
    client.force_login(staff.lead)
    assert "testserver/welcome/" not in client.get(f"/studies/harbour/staff/{promoted.pk}/").text


def test_a_removed_administrator_is_refused_at_once(admin):
    staffing.remove_administrator(username="root")
    assert admin.get("/endpoints/").status_code == 403
    with pytest.raises(Refused, match="not an administrator"):
        staffing.remove_administrator(username="root")


def test_the_command_welcomes_a_new_administrator(db, capsys, monkeypatch):
    monkeypatch.setattr("civiq.commands.admin.open_database", lambda: None)
    monkeypatch.setattr("civiq.commands.admin.founding", nullcontext)

    def said(*words):
        assert main(["admin", *words]) == 0
        return capsys.readouterr().out

    assert "/welcome/" in said("add", "ada")
    assert said("list") == "ada\n"
    assert said("remove", "Ada") == "ada is no longer an administrator.\n"
