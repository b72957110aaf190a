import pytest

from items.topics.matching import Matcher

NAMES = ["Voting rights", "Stop and frisk", "Education", "HBCUs", "Inmigración", "최저임금", "Art"]
MATCHER = Matcher(dict(enumerate(NAMES)))


@pytest.mark.parametrize(
    ("title", "topics"),
    [
        ("Rights of voting felons", ["Voting rights"]),
        ("Voting starts", []),
        ("Stop-and-frisk in education", ["Stop and frisk", "Education"]),
        ("An HBCU’s year", ["HBCUs"]),
        ("hbcus win", ["HBCUs"]),
        ("la inmigracion", ["Inmigración"]),
        ("최저임금을 올린다", ["최저임금"]),
        ("임금 최저", []),
        ("A party starts", []),
    ],
)
def test_a_title_names_a_topic_by_all_its_words(title, topics):
    assert [NAMES[place] for place in MATCHER.in_headings([title])] == topics


def test_prose_names_a_topic_within_a_sentence_and_not_by_an_everyday_word():
    assert list(MATCHER.in_prose("Voting ended. Rights and education came up at HBCUs.")) == [3]
