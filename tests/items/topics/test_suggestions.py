import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.topics import keywords, suggestions
from items.topics.keywords import EXAMPLE_LENGTH, Text, find_phrases, key_of
from studies.errors import Refused

FOOTER = "\nSubscribe to our weekly newsletter. Weekly newsletter readers are the best."
BODIES = [
    "Mayor Okoro said that ferry fares will rise. The ferry fare is too high for Okoro. "
    "Islanders depend on the boat, and for them ferry fares are a tax on going to work.",
    "A cut in ferry fares was urged. Fishing quotas were not. See https://x.test/fishing-quotas",
    "Fishing quotas are in dispute. Crews want fishing quotas to be shared, and Okoro does not.",
    "Nothing happened in New Haven. It was calm in New Haven.",
]
TEXTS = [Text(number, "", body + FOOTER) for number, body in enumerate(BODIES)]


def test_the_phrases_that_texts_dwell_on_come_first():
    found = find_phrases(lambda: TEXTS, limit=20)
    assert [(each.text, each.sources) for each in found[:2]] == [
        ("Ferry fares", (0, 1)),
        ("Fishing quotas", (2, 1)),
    ]
    assert found[0].example.startswith("Islanders depend")
    assert {each.key for each in found}.isdisjoint({"okoro", "ferry", "fare", "haven"})


def test_trimming_the_tally_keeps_the_best(monkeypatch):
    monkeypatch.setattr(keywords, "MOST_TALLIED", 12)
    assert find_phrases(lambda: TEXTS, limit=1)[0].text == "Ferry fares"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(["tide", "Nets", "the", "cod.", "\n"]) | st.text(max_size=9)))
)
def test_every_phrase_is_in_its_example_and_its_sources(bodies):
    texts = [Text(number, "", " ".join(words * 9)) for number, words in enumerate(bodies)]
    for each in find_phrases(lambda: texts, limit=50):
        assert key_of(each.text) == each.key
        assert 0 < len(each.example) <= EXAMPLE_LENGTH
        for text in (each.example, *(texts[number].body for number in each.sources)):
            assert all(word[:-1] in text.casefold() for word in each.key.split())


def test_real_articles_suggest_their_subjects(shared_data):
    folder = shared_data / "articles"
    with (folder / "index.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    bodies = [(folder / row["file"]).read_text("utf-8").partition("\n\n")[2] for row in rows]
    texts = [Text(number, row["title"], bodies[number]) for number, row in enumerate(rows)]
    top = {each.text for each in find_phrases(lambda: texts, limit=25)}
    assert top >= {"Fair housing", "Maternal health", "School discipline", "HBCUs", "Voting rights"}
    assert not [text for text in top if "Biden" in text or "Trump" in text or "sheet" in text]


def test_a_decided_phrase_is_not_suggested_again(study, staff, new_source):
    with pytest.raises(Refused, match="no sources"):
        suggestions.search(study=study, by=staff.editor)
    sources = [new_source(text=text.body) for text in TEXTS]
    suggestions.search(study=study, by=staff.editor)
    fares, quotas = study.suggestions.order_by("-score")[:2]
    suggestions.search(study=study, by=staff.editor)
    for _ in range(2):
        topic = suggestions.accept(suggestion=fares, pool="conflict", by=staff.editor)
        suggestions.dismiss(suggestion=quotas, by=staff.editor)
    assert (topic.name, topic.pool) == ("Ferry fares", "conflict")
    assert set(topic.sources.all()) == set(sources[:2])
    assert study.audit_trail.filter(action__startswith="suggestion.").count() == 2
    suggestions.search(study=study, by=staff.editor)
    assert not study.suggestions.filter(status="open", key__in=[fares.key, quotas.key])


def test_a_phrase_that_became_a_topic_meanwhile_makes_no_second_one(study, new_source, new_topic):
    new_source(text=BODIES[0])
    suggestions.search(study=study, by=None)
    topic = new_topic("Ferry Fare")
    suggestion = study.suggestions.get(phrase="Ferry fares")
    assert suggestions.accept(suggestion=suggestion, pool="conflict", by=None) == topic
    assert topic.sources.count() == 1
