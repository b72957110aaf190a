"""Who gets in by a link, under what, and what they are told when they do not."""

import pytest
from django.forms.models import model_to_dict

from surveys import keys
from surveys.models import Level, Respondent, Ticket, Wave
from tests.fixtures.study import JOIN, Phone

CODE = "ABC012345678"
NEXT = "/join/next/"


def heading(page):
    return page.text.partition("<h1>")[2].partition("</h1>")[0]


def invite(link):
    link.needs_ticket = True
    link.save()
    key = keys.ticket_key(salt=link.study.survey.salt, code=CODE)
    return link.tickets.create(pk=key, probability=0.25)


def fill_quota():
    Level.objects.filter(label="Under 40").update(quota=10, is_hard=True, taken=10)


@pytest.fixture
def later_link(study, link):
    study.survey.block_size = 3
    study.survey.save()
    wave = study.waves.create(name="Next", state=Wave.State.OPEN)
    return wave.links.create(slug="next")


@pytest.fixture
def returner(link, later_link, new_phone):
    """Someone who finished a block in the first wave, and now opens the next wave's link."""

    def come(is_pilot=True):
        Wave.objects.filter(pk=link.wave_id).update(is_pilot=is_pilot)
        phone = new_phone(age="Under 40")
        phone.finish(q1=1)
        phone.home = NEXT
        return phone

    return come


def test_a_pilots_respondent_counts_under_the_main_link_and_fills_its_cap(returner, later_link):
    later_link.wave.links.update(cap=1)
    phone = returner()
    for _ in range(2):
        assert phone.another_block().status_code == 302
        phone.finish(q1=1)
    assert Respondent.objects.get().link == later_link
    assert heading(Phone().get(NEXT)) == "All the places are taken"


@pytest.mark.parametrize("is_pilot", [True, False])
def test_nobody_from_another_wave_passes_a_full_link(returner, link, later_link, is_pilot):
    later_link.wave.links.update(cap=0)
    assert heading(returner(is_pilot).another_block()) == "All the places are taken"
    assert Respondent.objects.get().link == link
    assert not later_link.wave.blocks.exists()


@pytest.mark.parametrize("is_in_address", [True, False])
def test_a_pilots_respondent_spends_their_ticket(returner, later_link, is_in_address):
    invite(later_link)
    phone = returner()
    page = phone.get(f"{NEXT}?ticket={CODE}" if is_in_address else phone.another_block().url)
    assert heading(page) == "Welcome back"
    assert phone.post(f"{NEXT}blocks/", {"ticket": "WRONG"}).status_code == 404
    assert not later_link.wave.blocks.exists()
    for _ in range(2):
        assert phone.post(f"{NEXT}blocks/", {"ticket": CODE}).url == NEXT
    person = Respondent.objects.get()
    assert (person.link, person.probability, person.sealed_ticket) == (later_link, 0.25, None)
    assert (person.blocks.count(), Ticket.objects.count()) == (2, 0)
    assert "Round 2" in phone.get(f"{NEXT}?ticket={CODE}").text


def test_someone_who_only_consented_in_the_pilot_is_asked_for_a_ticket_first(link, later_link):
    invite(later_link)
    phone = Phone()
    phone.join()
    phone.home = NEXT
    assert heading(phone.get(NEXT)) == "Welcome back"
    phone.post(f"{NEXT}blocks/", {"ticket": CODE})
    phone.describe()
    assert later_link.wave.blocks.get().respondent.probability == 0.25


def test_someone_new_on_a_pilots_phone_begins_afresh(returner, link, later_link):
    invite(later_link)
    phone = returner()
    assert "Let’s start" in phone.post(f"{NEXT}ticket/", {"ticket": CODE}, follow=True).text
    phone.join(CODE)
    found = set(Respondent.objects.values_list("link", "probability"))
    assert found == {(link.pk, None), (later_link.pk, 0.25)}


def test_whoever_is_in_the_sample_needs_a_ticket_but_keeps_their_link(returner, link, later_link):
    invite(later_link)
    phone = returner(is_pilot=False)
    assert phone.another_block().url == f"{NEXT}ticket/"
    phone.post(f"{NEXT}blocks/", {"ticket": CODE})
    person = later_link.wave.blocks.get().respondent
    assert (person.link, person.probability, Ticket.objects.count()) == (link, None, 0)


@pytest.mark.parametrize("changes_browser", [False, True])
def test_a_hard_quota_gives_a_ticket_back(link, changes_browser):
    ticket, phone = invite(link), Phone()
    fill_quota()
    phone.join(CODE)
    assert ticket.pk not in model_to_dict(Respondent.objects.get()).values()
    if changes_browser:
        code, phone = phone.get(f"{JOIN}your-data/").context["code"], Phone()
        phone.post(f"{JOIN}recover/", {"code": code})
    assert "enough people in your group" in phone.describe(age="Under 40").text
    assert not Respondent.objects.exists()
    assert list(link.tickets.values_list("pk", "probability")) == [(ticket.pk, 0.25)]
    Level.objects.update(quota=20)
    phone.join(CODE)
    phone.describe(age="Under 40")
    assert (Respondent.objects.get().sealed_ticket, Ticket.objects.count()) == (None, 0)


def test_a_hard_quota_leaves_a_pilots_respondent_their_ticket(returner, link, later_link):
    invite(later_link)
    phone = returner()
    fill_quota()
    assert "enough people in your group" in phone.post(f"{NEXT}blocks/", {"ticket": CODE}).text
    person = Respondent.objects.get()
    assert (person.link, person.blocks.count(), Ticket.objects.count()) == (link, 1, 1)


@pytest.mark.parametrize(
    ("change", "title"),
    [
        ({"cap": 0}, "All the places are taken"),
        ({"is_paused": True}, "This survey is not open"),
    ],
)
def test_a_refusal_has_the_same_true_heading_at_every_step(link, change, title):
    link.wave.links.update(**change)
    phone = Phone()
    pages = (phone.get(JOIN), phone.get(f"{JOIN}consent/1/", follow=True), phone.join())
    assert {heading(page) for page in pages} == {title}


def test_the_screeners_address_takes_nobody_else_past_consent(link):
    phone = Phone()
    phone.get(JOIN)
    address = phone.post(f"{JOIN}consent/1/").url
    assert "18 or older" in phone.get(address).text
    assert heading(Phone().get(address)) == "Before you start"


def test_a_recovery_code_typed_as_an_invitation_works_and_reaches_no_address(link, new_phone):
    code = new_phone().get(f"{JOIN}your-data/").context["code"]
    invite(link)
    other = Phone()
    assert f'method="post" action="{JOIN}ticket/"' in other.get(JOIN).text
    assert other.post(f"{JOIN}ticket/", {"ticket": code[:-1]}).status_code == 404
    page = other.post(f"{JOIN}ticket/", {"ticket": code}, follow=True)
    assert page.redirect_chain == [(JOIN, 302)]
    assert "Round 1" in page.text


def test_a_shared_device_offers_no_way_to_keep_the_code_on_it(link, new_phone):
    own = new_phone().get(f"{JOIN}your-data/").text
    shared = new_phone(link.wave.links.create(slug="tablet", is_shared=True))
    page = shared.get(f"{shared.home}your-data/")
    assert page.text.count(page.context["code"]) == 1
    assert ("download=" in own, "download=" in page.text) == (True, False)


def test_withdraw_opens_on_withdrawing_and_deletes_nothing_yet(new_phone):
    phone = new_phone()
    phone.finish(q1=1)
    assert f'href="{JOIN}withdraw/"' in phone.get(JOIN).text
    known, stranger = phone.get(f"{JOIN}withdraw/?confirm=1"), Phone().get(f"{JOIN}withdraw/")
    assert heading(known) == heading(stranger) == "Withdraw from the study"
    assert ('name="code"' in known.text, 'name="code"' in stranger.text) == (False, True)
    assert Respondent.objects.exists()
