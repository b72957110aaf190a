"""Store a confirmed import as respondents, blocks and answers. It goes on where it stopped."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import ceil

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import Job, Study
from surveys import batched_writes, keys, sql
from surveys.assignment import tallies
from surveys.assignment.places import Sample
from surveys.models import Consent, Link, Respondent
from surveys.respondent.withdrawal import withdrawn_among
from weighting.imports.models import Import
from weighting.imports.rows import Rows

NO_CONSENT_HERE = (
    "Imported respondents never saw this study's consent text. Each import has a statement of what"
    " its respondents agreed to."
)
_BLOCK = """
INSERT INTO surveys_block (id, respondent_id, wave_id, number, weight, is_finished)
VALUES (%s, %s, %s, %s, %s, TRUE)
"""
_ANSWER = """
INSERT INTO surveys_answer (id, respondent_id, block_id, position, item_id, revision_id, language,
    "order", value, status, comprehension, repeat, part, turn)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, 'answered', '', 0, 1, 0)
"""


def store(made: Import, job: Job) -> None:
    if made.state != Import.State.STORING:
        return
    if not made.rows.exists():
        raise Refused(f"The rows of {made} are no longer kept. Remove it, and import it again.")
    rows = Rows.load(made.rows)
    starts, expected = rows.starts.tolist(), _expected_sample(made.study, rows)
    there = set(Respondent.objects.filter(link=made.link_id).values_list("pk", flat=True))
    waiting = {
        person: starts[person + 1] - starts[person]
        for key, person in sorted(zip(rows.keys.tolist(), count()))
        if key not in there
    }
    size = made.study.survey.block_size
    fresh = _fresh_keys(sum(ceil(answers / size) for answers in waiting.values()))
    for batch in batched_writes.batches(job, "Storing respondents", waiting, made.people):
        with sql.writing():
            _require_storing(made)
            answers = {person: slice(starts[person], starts[person + 1]) for person in batch}
            _insert(made, rows, answers, expected, fresh)
    _finish(made, job)
    made.rows.unlink(missing_ok=True)


def _fresh_keys(blocks: int) -> Iterator[tuple[int, int]]:
    """Yield for each block a random key, and one for its first answer.

    They ascend, as the people's keys do, so that a batch changes one stretch of each table and
    index, and not pages all over them. People's keys are hashes, so this order tells nothing.
    """
    own, first = (sorted(keys.random_key() for _ in range(blocks)) for _ in range(2))
    return zip(own, (key // 2 for key in first), strict=True)


def _expected_sample(study: Study, rows: Rows) -> Sample:
    """Provisional weights know the whole import. The worker's chore rakes them afterwards."""
    more, levels = rows.by_level(), Sample.of(study.pk).levels
    return Sample([at._replace(taken=at.taken + more[at.stratum, at.label]) for at in levels])


def _require_storing(made: Import) -> None:
    sql.lock_survey(made.study_id)
    made.refresh_from_db(fields=["state"])
    if made.state not in (Import.State.STORING, Import.State.STORED):
        raise Refused(f"{made} was removed meanwhile.")
    if Study.objects.get(pk=made.study_id).is_forgetting:
        raise Refused("The study’s last day has passed, so no more answers are stored.")


def _insert(
    made: Import,
    rows: Rows,
    answers_of: dict[int, slice],
    expected: Sample,
    fresh: Iterator[tuple[int, int]],
) -> None:
    study, link = made.study, made.link
    assert link is not None
    consent = Consent.objects.get_or_create(
        study=study, version=Consent.ELSEWHERE, defaults={"text": NO_CONSENT_HERE}
    )[0]
    # A worker that lost its lease may have stored some of them since.
    batch = rows.keys[list(answers_of)].tolist()
    # And the study may have been restored, with this import half stored, after one withdrew.
    there = set(Respondent.objects.in_bulk(batch)) | withdrawn_among(study, batch)
    size, sample = study.survey.block_size, Sample.of(study.pk)
    people, blocks, answers, counted = [], [], [], []
    for person, own in answers_of.items():
        if (key := int(rows.keys[person])) in there:
            continue
        said = json.loads(rows.patterns[rows.demographics[person]])
        people.append(
            Respondent(
                id=key,
                study=study,
                link=link,
                consent=consent,
                demographics=said,
                place=Respondent.Place.HELD,
                simulated=bool(rows.simulated[person]),
                **rows.design_of(person),
            )
        )
        sample.shift(said, 1)
        weight = tallies.as_stored(expected.weight(said))
        columns = (rows.item, rows.revision, rows.options, rows.option)
        given = zip(*(column[own].tolist() for column in columns), strict=True)
        for place, (item, revision, options, option) in enumerate(given):
            number, position = divmod(place, size)
            if not position:
                # As in the survey, a block's answers are neighbours, and so share a page on disk.
                block, first_key = next(fresh)
                blocks.append((block, key, link.wave_id, number + 1, weight))
            where = (key, block, position + 1, item, revision, study.language)
            answers.append((first_key + position, *where, _order_of(options), str(option)))
            counted.append((revision, 0.0, weight))
    Respondent.objects.bulk_create(people)
    sql.run_each(_BLOCK, blocks)
    sql.run_each(_ANSWER, answers)
    tallies.reweigh(counted)


@cache
def _order_of(options: int) -> str:
    """No file tells in which order options were shown, so they count as unshuffled."""
    return json.dumps(list(range(1, options + 1)))


@transaction.atomic
def _finish(made: Import, job: Job) -> None:
    _require_storing(made)
    if made.state == Import.State.STORING:
        made.state = Import.State.STORED
        made.save(update_fields=["state"])
        Link.objects.filter(answer_import=made, exclusion=Link.BEING_STORED).update(exclusion="")
        counts = {"respondents": made.people, "answers": made.answers}
        audit.record("answers.imported", made, study=made.study, by=job.started_by, **counts)
