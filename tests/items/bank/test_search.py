import random

from django.db import connection
from django.db.models import Value
from django.db.models.functions import Replace
from django.test.utils import CaptureQueriesContext

from items import quotas
from items.bank import index, pagination
from items.bank.exchange import import_items
from items.bank.models import Backlog, SearchEntry
from items.bank.search import Wanted, find
from items.bank.terms import fact_terms
from items.review import decisions, lead_actions, queue
from items.sources.services import add_source
from items.wording import Wording
from studies.models import Study
from tests.fixtures.study import SCALE, knowledge_row, new_study, value_row
from tests.items.bank.conftest import BANK


def test_all_words_are_found_across_case_accents_and_endings(load, shown):
    load(
        value_row("V-1", "Cafés should open on Sundays."),
        value_row("V-2", "A CAFE belongs in Łódź’s main Straße."),
        value_row("V-3", "日曜日に漁港を開く。"),
        knowledge_row("K001"),
    )
    for typed, codes in [
        ("cafe", ["V-1", "V-2"]),
        ("CAFÉS  open", ["V-1"]),
        ("open caf", ["V-1"]),
        ("ca", []),
        ("on", ["V-1"]),
        ("pen", []),
        ("lodz strasse", ["V-2"]),
        ("town's", ["K001"]),
        ("herring", ["K001"]),
        ("v-2", ["V-2"]),
        ("k00", ["K001"]),
        ("漁港", ["V-3"]),
        ("knowledge", []),
        ("cafe herring", []),
    ]:
        assert shown(q=typed) == codes, typed


def test_what_is_typed_is_never_the_databases_query_syntax(load, shown):
    load(
        value_row("V1", "Nets or boats, not both."),
        value_row("V2", "Nets near the quay cost 3.50 at a@b.org."),
        value_row("V3", f"Налог, ضريبة, φόρος, 세금 and {'𐐨' * 300}."),
    )
    for typed, codes in [
        ("nets OR quay", []),
        ("nets NOT boats", ["V1"]),
        ("NEAR(nets quay)", ["V2"]),
        ("nets & !quay", ["V2"]),
        ('"nets" -quay*', ["V2"]),
        ("'quay':* | \\", ["V2"]),
        ("terms: nets", []),
        ("ne*", []),
        ("the", ["V2"]),
        ("50 org", ["V2"]),
        (fact_terms(kind="value")[0], []),
        ("НАЛ ضري ΦΟΡΟΣ 세금", ["V3"]),
        ("𐐀" * 300, ["V3"]),
    ]:
        assert shown(q=typed) == codes, typed


def test_the_drafting_models_of_the_study_alone_are_offered_and_matched_whole(
    load, lead, shown, tmp_path
):
    load(value_row("V0", model="elsewhere"))
    import_items(study=new_study("other"), path=tmp_path / "items.csv", by=None)
    names = ["Smol", "smol", "smol 2", 'it\'s "big":*', "模型"]
    load(*(value_row(f"M{n}", model=name) for n, name in enumerate(names)), value_row("V1"))
    offered = [value for value, _ in lead.get(BANK).context["form"].fields["model"].choices]
    assert offered == ["", *sorted(["elsewhere", *names])]
    assert [shown(model=name) for name in names] == [[f"M{n}"] for n in range(len(names))]
    other = Study.objects.get(slug="other")
    index.catch_up(other.pk)
    assert index.drafting_models(other) == ["elsewhere"]


def test_the_database_keeps_its_index_in_step_with_the_entries(study, load):
    def counts():
        return [find(study, Wanted([word])).count for word in ("herring", "cod")]

    load(value_row("V1", "Herring."))
    assert counts() == [1, 0]
    SearchEntry.objects.update(terms=Replace("terms", Value("herring"), Value("cod")))
    assert counts() == [0, 1]
    SearchEntry.objects.all().delete()
    assert counts() == [0, 0]


def test_each_filter_narrows_the_bank(study, staff, add_items, shown):
    source, _ = add_source(study=study, title="Log", text="Herring came first.", by=None)
    add_items(value_row("approved", topic="Trade"), approved=True)
    *_, assigned = add_items(
        value_row("held", topic="Trade", model="smol"),
        knowledge_row("hard", topic="Fish & chips", difficulty="hard", model="smol-2"),
        knowledge_row("misquoted", source_title="Log", passage="Cod came first."),
        value_row("assigned"),
    )
    lead_actions.assign(item=assigned, to=staff.editor2, by=staff.lead)
    study.topics.filter(name="Trade").update(quota=1, category="Money")
    quotas.refresh(study.topics.get(name="Trade"))
    for query, codes in [
        ({"kind": "knowledge"}, "hard misquoted"),
        ({"status": "approved"}, "approved"),
        ({"topic": "fish & CHIPS"}, "hard"),
        ({"category": "Money"}, "approved held"),
        ({"source": source.pk}, "misquoted"),
        ({"assignee": "editor2"}, "assigned"),
        ({"difficulty": "hard"}, "hard"),
        ({"model": "smol"}, "held"),
        ({"misquotes": "on"}, "misquoted"),
        ({"held": "yes"}, "held"),
        ({"held": "no", "kind": "value"}, "approved assigned"),
        ({"q": "harbour", "category": "Money", "status": "draft"}, "held"),
        ({"assignee": "editor2", "topic": "Trade"}, ""),
    ]:
        assert shown(**query) == codes.split(), query


def test_a_filter_that_cannot_be_read_says_so_and_matches_nothing(load, lead):
    load(value_row("V1"))
    for query in [
        "topic=Nowhere",
        "status=final",
        "source=7",
        f"source={10**30}",
        "after=x",
        "added=1",
        "q=%25",
        "q=a%00b",
        "assignee=nobody",
    ]:
        reply = lead.get(f"{BANK}?{query}")
        assert 'class="errorlist' in reply.text, query
        assert reply.context["page"].items == [], query


def test_pages_lead_through_every_item_both_ways(load, lead, monkeypatch):
    load(*(value_row(f"V{n}") for n in range(120)))
    for most, query in [(1000, {}), (60, {}), (60, {"q": "harbour"})]:
        monkeypatch.setattr(pagination, "MOST_COUNTED", most)

        def page(query=query, **place):
            return lead.get(BANK, query | place).context["page"]

        first = page()
        second = page(after=first.items[-1].pk)
        third = page(after=second.items[-1].pk)
        codes = [item.code for each in (first, second, third) for item in each.items]
        assert codes == [f"V{n}" for n in range(120)]
        assert page(before=third.items[0].pk) == second
        assert page(before=second.items[0].pk) == first
        last = page(before=pagination.END)
        assert (last.items[-1].code, last.has_previous) == ("V119", True)
        assert not any([first.has_previous, third.has_next, last.has_next])
        is_capped = most == 60 and not query
        assert (first.count, first.is_capped) == (60 if is_capped else 120, is_capped)


def test_the_index_agrees_with_reading_every_item(study, staff, load, tmp_path, monkeypatch):
    """Over many blocks that two studies share, through rewordings, with and without a backlog."""
    monkeypatch.setattr(index, "BLOCK", 16)
    rng, other = random.Random(1), new_study("other")
    words = ["net", "nets", "network", "boat", "tide", "ox", "oxen"]

    def sentence():
        return " ".join(rng.sample(words, 3))

    for turn in range(8):
        load(*(value_row(f"{turn}-{n}", sentence()) for n in range(rng.randint(1, 20))))
        import_items(study=other, path=tmp_path / "items.csv", by=None)
        for item in rng.choices(list(study.items.all()), k=4):
            item.refresh_from_db()
            wording = Wording(sentence(), tuple(SCALE))
            decisions.revise(revision=item.revision, wording=wording, by=None)
        items = list(study.items.select_related("current_revision").order_by("pk"))
        decisions.approve(revision=items[turn % len(items)].revision, by=staff.editor)
        for asked in (rng.sample(words, rng.randint(1, 2)) for _ in range(turn % 3 * 4)):
            expected = [
                item
                for item in items
                for said in [item.revision.text.split()]
                if all(any(w == a or (a != "ox" and w.startswith(a)) for w in said) for a in asked)
            ]
            found = find(study, Wanted(asked))
            assert (list(found.items.order_by("pk")), found.count) == (expected, len(expected))
            drafts = set(study.items.filter(status="draft"))
            assert set(find(study, Wanted(asked, status="draft")).items) == drafts & {*expected}


def test_a_slow_indexer_does_not_overwrite_a_newer_wording(study, load, shown, monkeypatch):
    load(value_row("V1", "Old words."))
    read = index._read

    def overtaken(*run):
        monkeypatch.undo()
        stale = read(*run)
        load(value_row("V1", "New words."), revise=True)
        index.catch_up(study.pk)
        return stale

    monkeypatch.setattr(index, "_read", overtaken)
    index.catch_up(study.pk)
    assert (shown(q="old"), shown(q="new")) == ([], ["V1"])


def test_a_commit_leaves_no_backlog_for_the_next_search(load, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        load(value_row("V1"))
        assert Backlog.objects.exists()
    assert not Backlog.objects.exists()


def test_queries_do_not_grow_with_the_bank(study, staff, load, lead, monkeypatch):
    monkeypatch.setattr(pagination, "MOST_COUNTED", 100)
    add_source(study=study, title="Log", text="Herring came first.", by=None)
    searches = ["", "after=2", "q=harbour", "q=harbour+sundays&status=draft", "q=V0", "held=no"]
    searches += ["topic=T0", "kind=value&model=smol", "q=xylophone", "assignee=editor"]
    work = [lambda query=query: lead.get(f"{BANK}?{query}") for query in searches] + [
        lambda: lead.get("/studies/harbour/"),
        lambda: queue.draw(study=study, editor=staff.editor),
        lambda: queue.waiting(study=study, editor=staff.editor),
    ]

    def queries(size):
        origin = {"source_title": "Log", "model": "smol"}
        load(*(value_row(f"V{n}", topic=f"T{n % 40}", **origin) for n in range(size)))
        for item in study.items.all()[: size // 100 + 1]:
            lead_actions.assign(item=item, to=staff.editor, by=staff.lead)
        counts = []
        for each in work:
            each()
            with CaptureQueriesContext(connection) as made:
                each()
            counts.append(len(made))
        return counts

    assert queries(6) == queries(pagination.MOST_COUNTED + 100)
