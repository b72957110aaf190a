"""The home page leads each role along the way, and shows only what the role may see."""

from datetime import timedelta

from django.urls import reverse

from governance.releases import decisions as releases
from items.review import decisions
from studies import closing
from studies.home import roles, stages
from studies.models import Role, Study, User
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import value_row
from tests.governance.fixtures import propose_release
from tests.studies.home.visits import HOME, titles, visit


def way(user):
    return {stage.title: standing for stage, standing, _ in visit(user).context["way"]}


def waits(user):
    return {wait.what: wait.names for wait in visit(user).context["waits"]}


def assert_everyone_has_somewhere_to_go(staff):
    for role in Role:
        page = visit(user := getattr(staff, role.value))
        assert roles.PURPOSES[role].partition(".")[0] in page.text
        first = page.context["tasks"][0] if page.context["tasks"] else page.context["first_idea"]
        visit(user, first.url)


def test_a_new_study_gives_every_role_a_first_step(study, staff):
    study.topics.all().delete()
    assert {standing.state for standing in way(staff.lead).values()} == {"ahead"}
    assert titles(staff.editor)[0] == "List the topics to ask about"
    assert titles(staff.governance)[0] == "Record the ethics board’s approval"
    assert titles(staff.field) == titles(staff.researcher) == []
    assert waits(staff.field)["Record the ethics board’s approval"] == ["governance", "lead"]
    assert_everyone_has_somewhere_to_go(staff)


def test_an_editor_is_told_who_has_the_second_round(staff, add_items):
    (item,) = add_items(value_row("V1"))
    assert titles(staff.editor) == ["Review 1 item"]
    decisions.approve(revision=item.revision, by=staff.editor)
    assert titles(staff.editor) == []
    assert waits(staff.editor)["1 item to review"] == ["editor2", "expert"]
    assert "next move: 1 item to review (editor or subject expert)." in visit(staff.editor).text
    assert way(staff.editor)["Review"].state == "under-way"


def test_the_next_step_passes_from_role_to_role(study, staff, people, covenant):
    User.objects.update(email="staff@example.org")
    assert (titles(staff.researcher), titles(staff.governance)) == (["Weigh the answers"], [])
    assert waits(staff.governance)["Weigh the answers"] == ["researcher"]
    proposed = propose_release(study, staff)
    assert titles(staff.researcher) == []
    assert titles(staff.governance) == ["Publish or decline a proposed release"]
    assert way(staff.lead)["Release"].note == "Release 1, proposed"
    releases.publish(release=proposed, by=staff.governance)
    assert "Approve a model’s endpoint" in titles(staff.governance)


def test_each_role_sees_only_its_own_numbers(staff, release):
    everything = {"Drafts": 12, "Review": 12, "Survey": 120, "Weighting": 120, "Release": 12}
    hidden = {
        "researcher": set(),
        "lead": {"Weighting"},
        "governance": {"Weighting"},
        "editor": {"Survey", "Weighting", "Release"},
        "expert": {"Survey", "Weighting", "Release"},
        "field": {"Drafts", "Review", "Weighting", "Release"},
    }
    for role, titles_hidden in hidden.items():
        found = way(getattr(staff, role))
        shown = {title: each.figure for title, each in found.items() if each.figure}
        assert shown == {key: n for key, n in everything.items() if key not in titles_hidden}
        assert not any(found[title].note for title in titles_hidden)


def test_a_closed_study_asks_for_no_more_items_or_people(study, staff, people, add_items):
    add_items(value_row("Late"))
    closing.close(study=study, keep_until=study.today() + timedelta(days=30), by=None)
    assert titles(staff.editor) == titles(staff.field) == []
    assert titles(staff.researcher) == ["Weigh the answers"]
    assert [way(staff.lead)[title].state for title in ("Review", "Survey")] == ["done", "done"]
    assert "Your part is over" in visit(staff.field).text
    Study.objects.update(is_forgotten=True)
    assert titles(staff.researcher) == []
    assert way(staff.lead)["Survey"].note == "Answers deleted"


def test_each_stages_page_says_what_comes_next(staff):
    def after(user, name):
        return visit(user, reverse(name, args=["harbour"])).text.partition("comes-next")[2]

    assert "Next: Drafts." in after(staff.editor, "sources")
    assert f'href="{HOME}items/draft/"' in after(staff.editor, "sources")
    assert f'href="{HOME}items/draft/"' not in after(staff.researcher, "sources")
    assert f'href="{HOME}review/"' in after(staff.editor, "bank")
    assert "Next: Survey." in after(staff.editor, "review")
    assert "Next: Weighting." in after(staff.lead, "waves")
    assert "Next: Release." in after(staff.researcher, "weighting")
    assert "Next: Leaderboard." in after(staff.governance, "releases")
    assert len(stages.STAGES) == 7


def test_the_page_is_usable_on_a_phone(transactional_db, staff, link, open_as):
    page = open_as(staff.lead, HOME, PHONE)
    page.get_by_text("What happens at each stage").click()
    assert_usable(page)
    page.get_by_role("link", name="Start: Bring people to the survey").click()
    assert page.url.endswith("/survey/waves/")
