"""Respondents who come through the real joining, handing out and saving."""

from surveys import keys
from surveys.models import Block
from surveys.pace import simulated_time
from surveys.respondent import admission
from surveys.respondent import answers as respondent_answers


def arrive(link, count=1, *, milliseconds=8000, answers=10, **demographics):
    people = []
    for _ in range(count):
        consent = link.study.consents.latest()
        person = admission.join(link=link, secret=keys.new_secret(), consent=consent)
        admission.describe(respondent=person, link=link, demographics=demographics, language="en")
        said = {
            n: respondent_answers.Said(n % 3 + 1, "", milliseconds) for n in range(1, answers + 1)
        }
        block = Block.objects.get(respondent=person)
        simulated_time.let_pass(key=person.pk)
        respondent_answers.save(block_id=block.pk, said=said, finish=answers == 10)
        people.append(person)
    return people
