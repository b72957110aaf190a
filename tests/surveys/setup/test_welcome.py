from coins.models import Scheme
from surveys.language import phrases
from tests.fixtures.study import JOIN, Phone
from tests.surveys.setup.conftest import actions, shown


def test_a_study_that_wrote_no_welcome_has_one_from_its_own_data(study, link):
    study.survey.block_size = 20
    study.survey.save()
    page = Phone().get(JOIN).text
    assert "The team behind Harbour Town." in page
    assert "About 6 minutes for a round of 20 questions" in page
    assert ("A say in" in page, "coins" in page) == (True, False)
    running = {"state": Scheme.State.RUNNING, "per_block": 5, "cap": 60}
    Scheme.objects.update_or_create(study=study, defaults=running)
    study.rewards.create(name="Out of stock", price=5)
    page = Phone().get(JOIN).text
    assert "5 coins for each round, up to 60" in page
    assert "Out of stock" not in page


def test_staff_reword_and_translate_the_welcome(desk, study, link, spanish):
    opened = shown(desk().open("welcome/").context["form"])
    for _ in range(2):
        desk("researcher").send("welcome/", opened, asker="The <b>{study}</b>\r\nclub")
    assert actions(study, "welcome.") == ["reworded"]
    assert "The &lt;b&gt;{study}&lt;/b&gt; club" in Phone().get(JOIN).text
    assert "while you were editing" in desk().send("welcome/", opened, asker="Mine").text
    assert desk("field").send("welcome/", asker="Field").status_code == 403
    words = {"The <b>{study}</b> club": "El club"}
    phrases.translate(study=study, language="es", words=words, by=None)
    assert "El club" in Phone().get(f"{JOIN}?language=es").text
