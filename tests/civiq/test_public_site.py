"""No public page, chart or file holds a controlled item or a small cell."""

import html
import re
import shutil
from dataclasses import replace
from uuid import uuid4

import pytest
from django.db import connection

from governance.releases import decisions
from governance.releases.models import CONTROLLED
from governance.sample import addresses, item_parts
from scoring.leaderboard.services import publish
from scoring.runs import services
from surveys.models import Answer, Respondent
from tests.civiq import public_pages, spanish_pages
from tests.civiq.test_urls import text_of
from tests.fixtures.instruments import dilemma_row
from tests.fixtures.waves import add_wave, agreeing
from tests.governance.fixtures import add_people, finish, lines, propose_last_run
from tests.llms.faulty_server import chat, serve
from tests.llms.stored import endpoint_of
from tests.scoring.runs.site import approve, knowing, work
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study

pytestmark = pytest.mark.sweep

HOME = "/benchmarks/harbour/"
SMALL_GROUP, SMALL_WAVE = ("trade", "Lighthouse"), "Midwinter"
PERSONAL = re.compile("|".join(f'"{model._meta.db_table}"' for model in (Answer, Respondent)))


def any_option(item, rng):
    order = list(range(1, len(item.approved_revision.options) + 1))
    return {"order": order, "value": rng.choice(order[:4])}


@pytest.fixture
def site(study, staff, covenant, link, add_items):
    """A release in two languages with waves, groups and two models, and two small cells."""
    study.other_languages = ["es"]
    study.save()
    level = study.strata.get(name="trade").levels.create(label=SMALL_GROUP[1], position=2)
    axes = {"obedient–emancipative": "autonomy", "sacred–secular": "defiance"}
    dilemmas = [
        dilemma_row(f"D{n}", f"Case {n}.", axis=a, facet=axes[a]) for n, a in enumerate(axes)
    ]
    add_items(*dilemmas, approved=True)

    def mostly_agreeing(item, rng):
        return (any_option if item.kind == "dilemma" else agreeing)(item, rng)

    add_people(link, 90, say=any_option, trade="Fishing")
    add_people(add_wave(study, "Summer"), 60, seed=1, say=mostly_agreeing, trade="Other")
    add_people(add_wave(study, "Autumn"), 45, seed=2, say=any_option)
    add_people(add_wave(study, SMALL_WAVE), 12, seed=3, say=any_option, trade=SMALL_GROUP[1])
    choices = replace(Choices.usual(study), by_wave=True)
    finish(weigh_study.start(study=study, by=staff.researcher, **vars(choices)))
    # Pages name the survey's levels that have no figures. Now only the small cell has this name.
    level.delete()
    decisions.publish(release=(release := propose_last_run(study, staff)), by=staff.governance)
    for name, respond in (("knowing", knowing), ("first", lambda *_: chat("(1)"))):
        with serve(respond) as server:
            endpoint = endpoint_of(study, name=name, base_url=server.url, model=name)
            approve(endpoint, study)
            order = services.Order(release=release, endpoint=endpoint, max_tokens=8)
            run = services.start(order=order, nonce=uuid4(), by=staff.researcher)
            work()
        run.refresh_from_db()
        publish(run=run, by=None)
    work()
    return release


def without_answers(execute, sql, *rest):
    assert not PERSONAL.search(sql), sql
    return execute(sql, *rest)


def leaks(visits, secrets):
    return {
        (visit.route, secret)
        for visit in visits
        for text in [html.unescape(visit.text)]
        for secret in secrets
        if secret in text
    }


def test_nothing_public_holds_a_controlled_item_or_a_small_cell(site, client, monkeypatch):
    def fetch(address):
        response = client.get(address)
        return response.status_code, response["Content-Type"], text_of(response)

    controlled = [each for each in lines(site) if each["item_id"] not in site.sample]
    secrets = [*(each["text"] for each in controlled), str(site.canary), SMALL_GROUP[1], SMALL_WAVE]
    weighed = (site.run.folder / "dataset.jsonl").read_text()
    assert [secret for secret in secrets if secret not in weighed] == [str(site.canary)]

    # A hidden cell's figures are only in the run and in the answers, so no page may read either.
    shutil.rmtree(site.run.folder)
    with connection.execute_wrapper(without_answers):
        visits = list(public_pages.crawl(fetch, HOME))
    assert leaks(visits, secrets) == set()
    assert public_pages.faults_of_reach(visits) == []
    assert spanish_pages.faults(site, visits) == []
    for part in ("lang=es", "group=", "waves=", "topic="):
        assert any(part in visit.address for visit in visits), part

    # An address that is typed for a hidden thing answers as one for a thing that never was.
    sampled, hidden, never = site.sample[0], controlled[0]["item_id"], "Nowhere"
    with_group = {visit.address.partition("?")[0] for visit in visits if "group=" in visit.address}
    group_names = (addresses.group_token(SMALL_GROUP), ": ".join(SMALL_GROUP))
    typed = [
        (addresses.item(site, hidden), hidden),
        (addresses.chart(site, hidden), hidden),
        *((site.public_url + name, name) for name in CONTROLLED),
        *((f"{path}?group={name}", SMALL_GROUP[1]) for path in with_group for name in group_names),
    ]
    for address, name in typed:
        status, _, text = fetch(address)
        other_status, _, other = fetch(address.replace(name, never))
        assert (status, text.replace(name, never)) == (other_status, other), address

    # The checks can fail: a leak that is planted two links deep is found, and so is a missed route.
    planted = f"<p>{controlled[0]['text']} {SMALL_GROUP[1]}: 58%</p>"
    monkeypatch.setattr(item_parts, "_parts", [lambda *_: planted])
    again = list(public_pages.crawl(fetch, HOME, kind_of=public_pages.route_of))
    item_page = public_pages.route_of(addresses.item(site, sampled))
    assert leaks(again, secrets) == {
        (item_page, controlled[0]["text"]),
        (item_page, SMALL_GROUP[1]),
    }
    others = [visit for visit in visits if visit.route != item_page]
    assert public_pages.faults_of_reach(others) == [f"no link leads to {item_page}"]
