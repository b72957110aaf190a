"""The sample's pages, as the public and the staff see them."""

from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from lxml import html

from governance.sample import addresses
from tests.fixtures.site import PHONE, assert_usable
from tests.governance.fixtures import lines
from tests.governance.sample.made_up import cell, fill, group, line, modelled

AGAINST = [0.5, 0.3, 0.1, 0.05, 0.05]
AGES = [group("age", "Young", AGAINST), group("age", "Old")]


@pytest.fixture
def holding(release):
    def filled(*records):
        fill(release, release.folder, records)
        release.save()
        return addresses.sample(release)

    return filled


def page_of(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return html.fromstring(response.content)


def words(client, address):
    return page_of(client, address).find(".//main").text_content()


def test_a_controlled_item_is_as_unknown_as_one_that_never_was(client, release):
    hidden = next(r["item_id"] for r in lines(release) if r["item_id"] not in release.sample)
    for address in (addresses.item, addresses.chart):
        assert client.get(address(release, release.sample[0])).status_code == 200
        controlled, unknown = (client.get(address(release, name)) for name in (hidden, "nothing"))
        assert (controlled.status_code, controlled.content) == (404, unknown.content)


def test_any_id_has_a_page_and_a_chart(client, release, holding):
    ids = ["a/b", "..", "q?x#y", "50% ñ", "chart.svg", "a~2fb", 'x"\r\n']
    listed = page_of(client, holding(*(line(i, text=f"Say {n}.") for n, i in enumerate(ids))))
    links = listed.xpath("//h3/a")
    assert len(links) == len(ids)
    for link in links:
        page = page_of(client, link.get("href"))
        assert page.findtext(".//h1") == link.text
        assert link.text in client.get(page.xpath("//a[@download]/@href")[0]).text


def test_a_group_is_said_to_differ_only_if_it_passes_the_test(client, release, holding):
    sample = holding(
        line("V1", subgroups=AGES),
        line("V2", subgroups=[group("age", "Young", [0.15, 0.25, 0.1, 0.3, 0.2])]),
        line("V3", modelled=[modelled("all", "all"), modelled("age", "Young", AGAINST)]),
        line("V4"),
    )
    articles = page_of(client, f"{sample}?group=age.Young").xpath("//article")
    said = [each.text_content() for each in articles]
    assert ["likely than people overall" in each for each in said] == [True, False, False, False]
    assert ["Modelled" in each for each in said] == [False, False, True, False]
    assert ["too small" in each for each in said] == [False, False, False, True]
    for item_id in ("V1", "V2", "V3", "V4"):
        own = words(client, addresses.item(release, item_id, ("age", "Young")))
        assert ("likely than people overall" in own) == (item_id == "V1")
    assert "no figures for that group" in words(client, f"{sample}?group=age.%00&page=x")


def test_the_list_gives_each_items_own_headline(client, release, holding):
    sample = holding(line("V1", shares=AGAINST, subgroups=AGES))
    assert "Most people" not in words(client, f"{sample}?group=age.Old")
    listed = page_of(client, sample)
    own = page_of(client, addresses.item(release, "V1")).xpath("//p[@class='lede']/text()")
    assert listed.xpath("//article//h3/following-sibling::p/text()") == own
    assert own == ["Most people (80%) disagree."]


def test_the_list_says_first_when_a_group_has_only_modelled_figures(client, holding):
    cells = [modelled("all", "all"), modelled("age", "Young"), modelled("age", "Old")]
    sample = holding(line("V1", modelled=cells), line("V2", subgroups=AGES[1:], modelled=cells))
    assert "cannot tell whether the group “Age: Young”" in words(
        client, f"{sample}?group=age.Young"
    )
    for address in (sample, f"{sample}?group=age.Old"):
        assert "only estimates" not in words(client, address)


def test_a_topic_lists_its_own_items_and_keeps_the_group_and_language(client, study, holding):
    study.other_languages = ["es"]
    study.save()
    sample = holding(line("V1", topic="Fish & <chips>", subgroups=AGES), line("V2", topic=""))
    page = page_of(client, f"{sample}?group=age.Old&lang=es")
    chips = page.xpath("//nav[@class='chips']/a")
    assert [chip.text for chip in chips] == ["Fish & <chips>", "Otras opiniones"]
    for chip, item_id in zip(chips, ("V1", "V2"), strict=True):
        found = page_of(client, chip.get("href")).xpath("//h3/a/@href")
        assert found == [f"{sample}{item_id}/?group=age.Old&lang=es"]
    assert "no public questions on that topic" in words(client, f"{sample}?topic=Gone")


@pytest.mark.parametrize(("p", "rose"), [(1e-9, True), (0.04, False)])
def test_a_change_between_waves_is_drawn_and_claimed_only_if_clear(
    client, release, holding, p, rose
):
    waves = [cell(AGAINST, wave="Spring", order=1), cell(wave="Autumn", order=2)]
    changes = [{"from_wave": "Spring", "to_wave": "Autumn", "p": p, "agree_p": p}]
    sample = holding(line(waves=waves, changes=changes))
    for address in (sample, addresses.item(release, "V1")):
        assert ("rose from 10% (Spring) to 60% (Autumn)" in words(client, address)) == rose
    assert "Spring" in client.get(addresses.chart(release, "V1", waves=True)).text


def test_staff_preview_a_proposal_on_the_same_pages(client, release, staff):
    public = addresses.item(release, release.sample[0])
    figure = html.tostring(page_of(client, public).find(".//figure"))
    release.status = "proposed"
    release.save()
    client.force_login(staff.governance)
    assert client.get(public).status_code == 404
    preview = addresses.item(release, release.sample[0])
    assert preview in page_of(client, addresses.sample(release)).xpath("//h3/a/@href")
    page = page_of(client, preview)
    assert html.tostring(page.find(".//figure")) == figure
    assert "not public" in client.get(page.xpath("//a[@download]/@href")[0]).text


@pytest.mark.parametrize("points", [5, 11])
def test_pages_stay_under_100_kb_with_1000_items_and_40_groups(client, release, holding, points):
    named = [(f"background_{n // 20}", f"A level with a long name, {n}") for n in range(40)]
    scale = {"options": list(map(str, range(points))), "shares": [round(1 / points, 2)] * points}
    scale["text"] = "How much? " * 20
    cells = [modelled(*each, scale["shares"]) for each in (("all", "all"), *named)]
    sample = holding(
        *(
            line(f"V{n}", **scale, topic=f"A topic of some length, {n // 10}", modelled=cells)
            | ({"modelled": cells[:1]} if n >= 10 else {})
            for n in range(1000)
        )
    )
    for address in (sample, f"{sample}V1/"):
        response = client.get(address, {"group": addresses.group_token(named[0])})
        sheets = html.fromstring(response.content).xpath("//link[@rel='stylesheet']/@href")
        styles = sum(Path(finders.find(Path(sheet).name)).stat().st_size for sheet in sheets)
        assert "Modelled" in response.text
        assert len(response.content) + styles < 100_000


def test_a_reader_picks_a_group_and_saves_a_picture_on_a_phone(live_server, new_page, holding):
    page = new_page(PHONE)
    page.goto(live_server.url + holding(line(subgroups=AGES)))
    page.get_by_label("Compare a group").select_option(label="Young")
    page.get_by_role("button", name="Show").click()
    page.get_by_text("Age: Young").first.wait_for()
    page.get_by_role("link", name="The harbour should be dredged.").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save picture").first.click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    page.get_by_text("See the numbers").first.click()
    assert_usable(page)
