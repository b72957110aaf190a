"""Gather a carried run's replies: those that the earlier run kept, and any that are new."""

from collections.abc import Sequence
from dataclasses import fields, replace

from scoring.codebooks.models import Codebook
from scoring.engine import record
from scoring.engine.kept import Kept, key_of
from scoring.engine.personas import groups_of
from scoring.engine.plan import plan
from scoring.engine.protocol import EXTRACTION, JUDGE, PERSONA, TEXT, Call, Protocol, wording_of
from scoring.engine.record import Record
from scoring.kinds.registry import CHOICES
from scoring.kinds.story.calls import judgements
from scoring.runs import model_calls
from scoring.runs.models import Run, dataset_of
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from studies import jobs
from studies.errors import Refused
from studies.models import Job
from tabular.plurals import counted
from weighting.dataset import DatasetItem, read_dataset

# What a codebook has made of a run's texts, in a file for each prompt condition.
DESCRIBED = "written-*.json"


def gather(run: Run, source: Run, items: Sequence[DatasetItem], job: Job) -> Record:
    """Return a complete record for the run's release.

    It asks nothing until a researcher has resumed the run with a budget, as for a new one.
    """
    earlier = record.load(source.folder)
    # Besides an upload's prompts, only a judge's depend on the earlier release, which may be large.
    is_needed = run.is_upload or any(call.task == EXTRACTION for call in earlier.calls)
    before = read_dataset(dataset_of(source.release)) if is_needed else []
    found = (
        _of_upload(run, earlier, before, items)
        if run.is_upload
        else _of_own(run, earlier, before, items, job)
    )
    _require_leave_to_describe(run, found)
    kept = sum(map(Kept(earlier.calls).__contains__, found.calls))
    carried = {"release": source.release.version, "kept": kept, "asked_on": str(run.asked_on)}
    return replace(found, settings=found.settings | {"carried": carried})


def _of_own(
    run: Run, earlier: Record, before: Sequence[DatasetItem], items: Sequence[DatasetItem], job: Job
) -> Record:
    protocol, kept = _protocol(earlier, items), Kept(earlier.calls)
    planned = plan(items, protocol)
    answered = kept.among(planned)
    # An older run gave its judge fewer decoys. It was ranked without the rest, so they are not new.
    excused = set(map(key_of, judgements(before, earlier.calls)))
    verdicts = (call for call in judgements(items, answered) if key_of(call) not in excused)
    settings = earlier.settings | {"persona": protocol.persona}
    settings.pop("personas", None)
    if protocol.personas:
        settings["personas"] = protocol.personas
    usage = {}
    if new := sum(call not in kept for call in (*planned, *verdicts)):
        _require_leave(run, job, new)
        asked = model_calls.ask(run, items, job, protocol, kept)
        kept, usage = Kept([*earlier.calls, *asked.calls]), asked.usage
        answered = kept.among(planned)
        if any(call.task == TEXT for call in asked.calls):
            for stale in run.folder.glob(DESCRIBED):
                stale.unlink()
        for name in ("served_as", "rejected_settings"):
            settings[name] = sorted({*settings.get(name, ()), *asked.settings[name]})
        settings["ended"] = asked.settings["ended"]
    calls = [*answered, *kept.among(judgements(items, answered))]
    return Record(model=earlier.model, calls=calls, settings=settings, usage=usage)


def _protocol(earlier: Record, items: Sequence[DatasetItem]) -> Protocol:
    """Return the earlier run's protocol, less any persona whose group can no longer be scored."""
    named = {each.name for each in fields(Protocol)} & earlier.settings.keys()
    chosen = {name: earlier.settings[name] for name in named} | {"persona": items[0].persona}
    if personas := chosen.get("personas"):
        groups = {k for k, g in groups_of(items).items() if len(g.cells) >= LEAST_PUBLIC_ITEMS}
        chosen["personas"] = {key: text for key, text in personas.items() if key in groups}
    return Protocol(**chosen)


def _require_leave(run: Run, job: Job, new: int) -> None:
    lacking = f"{run.release} has {counted(new, 'prompt')} that {run.model} was never asked"
    if not run.endpoint_id:
        raise Refused(f"{lacking}, and this run has no endpoint. Score the model afresh.")
    if run.awaits_budget:
        jobs.report(job, "", done=0, total=new)
        raise jobs.OutOfBudget(f"{lacking}. Nothing is sent until a researcher says so.")


def _require_leave_to_describe(run: Run, found: Record) -> None:
    """A codebook may have an endpoint list the values in a model's texts, which costs money."""
    conditions = {call.condition for call in found.calls if call.task == TEXT}
    if run.awaits_budget and len(list(run.folder.glob(DESCRIBED))) < len(conditions):
        codebooks = Codebook.objects.filter(release=run.release, endpoint__isnull=False)
        if name := codebooks.values_list("endpoint__name", flat=True).first():
            raise jobs.OutOfBudget(
                f"To be scored, its written answers must go to {name}. Nothing is sent until a "
                "researcher says so."
            )


def _of_upload(
    run: Run, earlier: Record, before: Sequence[DatasetItem], items: Sequence[DatasetItem]
) -> Record:
    """An upload need not hold its prompts, so they are taken to be those that its release gave.

    A new item would count as a wrong answer, so an upload is carried only if there is none.
    """
    handed_out = set(map(key_of, _handed_out(before, earlier)))
    if new := sum(key_of(call) not in handed_out for call in _handed_out(items, earlier)):
        raise Refused(
            f"{run.release} has {counted(new, 'prompt')} that this upload’s model was never "
            "asked. Upload its replies to the new release."
        )
    wordings = {item.item_id: wording_of(item) for item in items}
    groups = groups_of(items).keys()
    calls = [
        call.but(wording=wordings[call.item_id])
        for call in earlier.calls
        if call.item_id in wordings
        and (not call.condition.startswith(PERSONA) or call.condition[len(PERSONA) :] in groups)
    ]
    return replace(earlier, calls=calls)


def _handed_out(items: Sequence[DatasetItem], upload: Record) -> list[Call]:
    """Return a release's prompts of every sort that the upload is scored on."""
    sorts = {(call.condition, call.task) for call in upload.calls if call.task != JUDGE}
    conditions, kinds = {condition for condition, _ in sorts}, {i.item_id: i.kind for i in items}
    asked = {call.item_id for call in upload.calls}
    return [
        call
        for call in plan(items, Protocol(persona=items[0].persona, temperatures=[0]))
        if (call.condition, call.task) in sorts
        or (
            call.condition in conditions
            and (kinds[call.item_id] in CHOICES or call.item_id in asked)
        )
    ]
