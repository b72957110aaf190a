import numpy as np
import pytest

from studies.jobs import worker
from surveys import keys
from surveys.models import Answer, Block, Respondent
from weighting.analysis.models import Finding
from weighting.analysis.tasks import analyse_items

ANALYSIS = "/studies/harbour/weighting/analysis/"
YOUNG, OLD = "Under 40", "40 or over"
# Or whoever knows every key would be flagged for picking one slot throughout.
SHUFFLES = ([1, 2, 3, 4], [4, 3, 2, 1])


@pytest.fixture
def answer(link):
    """Add simulated people. Each item gets one option for all of them, or one each; 0 skips."""
    study = link.study

    def add(people, age, wave=link.wave, **options):
        about = {"link": link, "consent": study.consents.latest(), "demographics": {"age": age}}
        made = Respondent.objects.bulk_create(
            Respondent(id=keys.random_key(), study=study, simulated=True, **about)
            for _ in range(people)
        )
        blocks = Block.objects.bulk_create(Block(respondent=p, wave=wave, number=1) for p in made)
        Answer.objects.bulk_create(
            Answer(
                respondent=block.respondent,
                block=block,
                position=position,
                item=item,
                revision_id=item.current_revision_id,
                order=[1, 2, 3, 4, 5] if item.kind == "value" else SHUFFLES[position % 2],
                status="answered" if option else "skipped",
                value=int(option) or None,
                asks_comprehension=item.kind == "value",
                comprehension="clearly" if option and item.kind == "value" else "",
            )
            for position, item in enumerate(study.items.filter(code__in=options))
            for block, option in zip(blocks, np.resize(options[item.code], people), strict=True)
        )

    return add


@pytest.fixture
def analyse(study, staff):
    def run(wave="main"):
        worker.run(analyse_items.start(study=study, by=staff.researcher, wave=wave))
        return {
            f.item.code: f
            for f in Finding.objects.filter(analysis__wave=wave, analysis__detail="exact")
        }

    return run
