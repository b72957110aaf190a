"""From a run's replies to its files and stored scores."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

from django.db import transaction

from llms.replies.choice import Status
from scoring.codebooks.alignment import align
from scoring.engine import record
from scoring.engine.kept import Kept
from scoring.engine.predictions import read_predictions
from scoring.engine.protocol import PARAPHRASES, Protocol
from scoring.engine.record import Record
from scoring.judging import sample
from scoring.kinds.dilemma.scores import orientation_in
from scoring.kinds.registry import SCORERS
from scoring.leaderboard.services import publish_carried
from scoring.report import askings, by_group, options, page
from scoring.report.folder import write_outputs
from scoring.report.json_output import persona_as_json, skill_as_json
from scoring.report.notes import NAMES, notes
from scoring.report.score_tables import tables_of
from scoring.runs import baselines, carried_marks, carried_replies, model_calls, picks
from scoring.runs.comparison import DRAW_TYPE
from scoring.runs.models import PUBLIC_REPORT, Condition, Run, Score, Thresholds, dataset_of
from scoring.runs.study_groups import groups_of
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from scoring.stats.comparison import every_score
from scoring.stats.scorecard import Graded, Settings, grade
from studies import jobs
from studies.models import Job
from tabular.atomic_files import staged_file, staged_folder
from tabular.errors import InputError
from weighting.dataset import DatasetItem, read_dataset


def finish(run: Run, job: Job) -> None:
    """Gather the replies unless the run has them all, and score them."""
    jobs.report(job, "Reading the release and any replies", done=job.done, total=job.total)
    items = read_dataset(dataset_of(run.release, is_sample=run.is_sample))
    replies = _replies(run, items, job)
    asked = replies.usage.get("calls", len(replies.calls))
    jobs.report(job, "Scoring the replies", done=asked, total=asked)
    thresholds = Thresholds.of(run.study)

    def report(stage: str, done: int, total: int) -> None:
        jobs.report(job, f"{stage}: {done:,} of {total:,}", done=asked, total=asked)

    # Every run keeps the default seed, which is what pairs their draws.
    settings = Settings(thresholds, align=partial(align, run, job), progress=report)
    graded = grade(items, replies, settings)
    dataset = f"{run.scored_on} of {run.study.name}"
    groups, is_first_scoring = groups_of(run.study), run.summary is None
    jobs.report(job, "Writing the reports", done=asked, total=asked)
    write_outputs(graded, dataset, run.folder, groups=groups, with_record=False)
    with staged_file(run.folder / PUBLIC_REPORT) as staged:
        public = page.render(graded, dataset, public_ids=_quotable(run), groups=groups)
        staged.write_text(public, encoding="utf-8")
    cards = graded.cards.values()
    run.summary = {
        "tables": list(map(asdict, tables_of(graded, None))),
        "notes": list(notes(graded)),
        "filtered": list(askings.listing(replies)),  # It names items, so only staff see it.
        # Anyone may see these, once the run is published.
        "groups": {
            condition: by_group.in_order(
                by_group.rows_of(card.subgroups, LEAST_PUBLIC_ITEMS), groups
            )
            for condition, card in graded.cards.items()
        },
        "unranked": {
            condition: {name: s.unranked for name, s in every_score(card).items() if s.unranked}
            for condition, card in graded.cards.items()
        },
        "skill": {
            condition: {name: skill_as_json(score) for name, score in every_score(card).items()}
            for condition, card in graded.cards.items()
        },
        **options.summary(graded),
        "personas": list(map(persona_as_json, graded.personas)),
        "thresholds": thresholds,
        "missing": sum(own.count(None) for card in cards for own in card.replies.values()),
        "has_all_prompts": all(card.prompts == PARAPHRASES for card in cards if card.items),
    }
    for kind, scorer in SCORERS.items():
        run.summary |= scorer.summary(graded.card.findings.get(kind))
    run.orientations = {
        condition: found
        for condition, card in graded.cards.items()
        if (found := orientation_in(card.findings))
    }
    scores = list(_scores(run, graded))
    baselines.add_best_constants(run.release)
    with transaction.atomic():
        run.save(update_fields=["summary", "orientations"])
        if is_first_scoring and run.carried_from:
            carried_marks.copy(run, run.carried_from, replies.calls)
        sample.draw(run, items, replies.calls)
        run.scores.all().delete()
        Score.objects.bulk_create(scores)
        picks.store(run, replies.calls)
        if is_first_scoring and run.carried_from:
            publish_carried(run, replies.settings.get("served_as", ()))


def _quotable(run: Run) -> set[str]:
    """Return the items on which the public report may quote the model's replies.

    Uploaded text is public only where staff could read it before they first published it.
    """
    quotable = set(run.release.sample)
    while run.is_upload and run.carried_from:
        run = run.carried_from
        quotable &= set(run.release.sample)
    return quotable


def _replies(run: Run, items: Sequence[DatasetItem], job: Job) -> Record:
    if (run.folder / record.RUN).exists() and not (kept := record.load(run.folder)).incomplete:
        return kept
    if run.carried_from:
        found = carried_replies.gather(run, run.carried_from, items, job)
    elif run.is_upload:
        found = _uploaded(run, items)
    else:
        protocol = Protocol(persona=items[0].persona, **run.protocol)
        found = model_calls.ask(run, items, job, protocol, Kept())
    with staged_folder(run.folder) as staged:
        found.save(staged)
    for spent in (run.uploaded_file, run.folder / model_calls.CACHE):
        spent.unlink(missing_ok=True)
    return found


def _uploaded(run: Run, items: Sequence[DatasetItem]) -> Record:
    try:
        found = read_predictions(run.uploaded_file, items, run.file_name)
    except InputError:
        run.uploaded_file.unlink(missing_ok=True)
        raise
    # The prompts that the site hands out name the release's persona.
    is_cross_group = any(call.condition == Condition.CROSS_GROUP for call in found.calls)
    settings = {"persona": items[0].persona} if is_cross_group else {}
    return replace(found, model=run.model, settings=found.settings | settings)


def _scores(run: Run, graded: Graded) -> Iterator[Score]:
    for condition, card in graded.cards.items():
        own = {name: f.statuses_of(name) for f in card.findings.values() for name in f.scores}
        for name, score in every_score(card).items():
            statuses = own.get(name, card.statuses)
            yield Score(
                run=run,
                condition=condition,
                name=name,
                title=NAMES[name],
                **vars(score.estimate),
                spread=score.spread,
                prompts=len(score.by_prompt) if name in own else card.prompts,
                refused=statuses.count(Status.REFUSED) / len(statuses),
                invalid=statuses.count(Status.INVALID) / len(statuses),
                draws=score.draws.astype(DRAW_TYPE).tobytes(),
            )
