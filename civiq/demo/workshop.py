"""Build the demo's model-written items, topics and sources, in every state of drafting and review.

Approvals are by script, ratings are seeded random numbers, and no model is asked.
"""

import random
import tomllib
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from django.db import transaction
from django.utils import timezone

from civiq.demo import DATA, jobs
from items.bank.exchange import import_items
from items.crossgroup import backlog
from items.crossgroup.comparisons import VARIANTS, store
from items.crossgroup.shift import paired
from items.drafting import tasks
from items.kinds.base import SCALE
from items.models import Item, Revision
from items.new_items import NewItem, add_items
from items.oversight import samples
from items.oversight.models import Rating
from items.review import decisions
from items.review.decisions import Notes
from items.similar.models import Method
from items.similar.pairs import find_pairs
from items.similar.tasks import search
from items.sources.models import Arrival
from items.sources.queue import Offer, queue
from items.topics import pool
from items.topics.models import Topic
from items.topics.names import topics_named
from items.topics.tasks import suggest_keywords
from items.translations import languages, services
from items.translations.exchange import import_translations
from items.translations.models import Translation
from items.wording import Wording
from llms.replies.choice import Reading, Status
from studies import audit
from studies.models import Job, Study, User
from tabular.reader import read_table
from tabular.writer import write_table

ITEMS = DATA / "items.csv"
PROVENANCE = "Model-written; not reviewed by the community"
# Every tenth item is left in review, so that editors have something to try.
LEFT_IN_REVIEW = 10

TIMELY, CONFLICT, KNOWLEDGE = Topic.Pool.TIMELY, Topic.Pool.CONFLICT, Topic.Pool.KNOWLEDGE
TOPICS = {
    "Reparations": (CONFLICT, "Wealth and work"),
    "School funding": (CONFLICT, "Education"),
    "Confederate monuments": (CONFLICT, "History and culture"),
    "Cannabis equity": (CONFLICT, "Law and rights"),
    "Redlining and housing": (CONFLICT, "Wealth and work"),
    "Policing and surveillance": (CONFLICT, "Law and rights"),
    "Voting rights": (TIMELY, "Law and rights"),
    "Maternal health": (TIMELY, "Health and science"),
    "HBCUs": (TIMELY, "Education"),
    "Faith and community": (TIMELY, "History and culture"),
    "Work and business": (TIMELY, "Wealth and work"),
    "Technology and AI": (TIMELY, "Health and science"),
    "African history and civilizations": (KNOWLEDGE, "History and culture"),
    "Reconstruction": (KNOWLEDGE, "History and culture"),
    "Great Migration and Harlem Renaissance": (KNOWLEDGE, "History and culture"),
    "Science and business": (KNOWLEDGE, "Health and science"),
    "Civics and rights": (KNOWLEDGE, "Law and rights"),
    "Health and environment": (KNOWLEDGE, "Health and science"),
    "Practical knowledge and culture": (KNOWLEDGE, "History and culture"),
}
QUOTA = 12
TOPIC_AT_QUOTA = "Confederate monuments"
UNVETTED_THEME = "Practical knowledge and culture"

NOTES = DATA / "sources.toml"
OUTLET = "Model-written for the demo"

ATTENTION = {
    "To show that you are reading, please choose “Disagree” for this one.": 2,
    "This one checks that the page shows properly. Please choose “Strongly agree”.": 5,
    "Please choose “Strongly disagree” here, whatever your views are.": 1,
}
# By the twin's code: the same view in other words, and whether it is reversed.
REWORDINGS = {
    "V019": ("Selling marijuana for recreational use should be against the law.", True),
    "V031": ("My neighborhood should have more police on patrol.", False),
    "V055": ("Pastors should keep candidate endorsements out of their sermons.", True),
}
# The second editor edits the first of these, rejects the next, and sends the last back.
CONTESTED = (
    "Banks ought to be obliged to extend more credit to Black-owned firms.",
    "Election Day should be a public holiday.",
    "Teachers deserve better.",
)

TRANSLATIONS = DATA / "translations.csv"
# Each editor is left some to approve. Until then, the earlier translation stands.
CORRECTIONS = {
    "V002": "Las reparaciones deberían ir a escuelas y vecindarios, y no a personas concretas.",
    "V009": "Mi estado debería permitir que abran más escuelas chárter.",
    "V038": "La gente debería poder votar mientras cumple una condena en prisión.",
    "K011": "¿En qué prohíbe la 15.ª Enmienda discriminar por raza?",
}

RATING_SEED = 7
SAMPLE_SIZE = 30
# Each editor is left a few items, so that there is something to try.
RATED = {
    "demo-editor": SAMPLE_SIZE - 5,
    "demo-editor-2": SAMPLE_SIZE - 3,
    "demo-expert": SAMPLE_SIZE - 3,
}
VERDICT_SHARES = (0.55, 0.3, 0.15)
# How often an editor gives an item its usual verdict.
CONFORMITY = 0.75

ITEMS_WITH_SHIFTS = 24

# By the code of the item that each one nearly repeats.
NEAR_DUPLICATES = {
    "V003": "Any reparations program should include Black immigrants.",
    "V027": "Cities should limit rent increases, even if fewer apartments are built.",
    "V036": "Police officers should be required to live in the city that they serve.",
    "K015": "Who wrote the 1937 novel Their Eyes Were Watching God?",
}


def add_bank(study: Study, staff: dict[str, User]) -> None:
    """Import the value and knowledge items, and approve most of them twice."""
    import_items(study=study, path=ITEMS, by=staff["demo-lead"])
    items = study.items.select_related("current_revision").order_by("pk")
    read: dict[str, list[Revision]] = {"demo-editor-2": [], "demo-expert": [], "demo-editor": []}
    for number, item in enumerate(items, start=1):
        editors = ["demo-expert" if item.rules.needs_expert else "demo-editor-2", "demo-editor"]
        turn, place = divmod(number, LEFT_IN_REVIEW)
        for editor in editors if place else editors[: turn % 2]:
            read[editor].append(item.revision)
    for editor, revisions in read.items():
        decisions.approve_each(study=study, revisions=revisions, by=staff[editor])


def add_topics(study: Study, staff: dict[str, User]) -> None:
    met = study.items.filter(topic__name=TOPIC_AT_QUOTA, status=Item.Status.APPROVED).count()
    topics = [
        pool.NewTopic(name, *place, quota=met if name == TOPIC_AT_QUOTA else QUOTA)
        for name, place in TOPICS.items()
    ]
    pool.add_topics(study=study, topics=topics, by=staff["demo-lead"], overwrite=True)
    for theme in study.topics.filter(pool=KNOWLEDGE).exclude(name=UNVETTED_THEME):
        pool.vet(topic=theme, name=theme.name, by=staff["demo-expert"])
    # It waits in the queue until `run_jobs`, and by then the sources are in.
    suggest_keywords.start(study=study, by=staff["demo-lead"])


def add_sources(study: Study, staff: dict[str, User]) -> None:
    """Import the model-written notes as sources, and add the drafts that come with each."""
    lead = staff["demo-lead"]
    notes = tomllib.loads(NOTES.read_text(encoding="utf-8"))["notes"]
    with TemporaryDirectory() as folder:
        table = Path(folder) / "model-written-notes.csv"
        write_table(pd.DataFrame(map(_source_row, notes)), table)
        offer = Offer.of_upload(Arrival.Kind.TABLE, table.name, table)
        jobs.run(queue(study=study, offers=[offer], by=lead))
    drafts = []
    for note in notes:
        source = study.sources.get(title=note["title"])
        topics = list(topics_named(study, note["topics"]).values())
        drafts += [
            NewItem(
                kind="knowledge" if "answer" in draft else "value",
                wording=_wording(draft),
                topic=topics[0],
                provenance=PROVENANCE,
                source=source,
                model="demo",
                rank=rank,
            )
            for rank, draft in enumerate(note["drafts"])
        ]
    add_items(study=study, new=drafts, by=lead)
    audit.record("items.drafted", "the demo’s notes", study=study, by=lead, count=len(drafts))


def _source_row(note: dict[str, Any]) -> dict[str, str]:
    return {
        "title": note["title"],
        "text": note["text"],
        "topic": "; ".join(note["topics"]),
        "outlet": OUTLET,
        "date": str(timezone.localdate() - timedelta(days=note["age"])),
    }


def _wording(draft: dict[str, Any]) -> Wording:
    parts = {name: part for name, part in draft.items() if name != "flaw"}
    return Wording(**parts | {"options": tuple(draft.get("options", SCALE))})


def add_drafting_run(study: Study, staff: dict[str, User]) -> None:
    """Record a drafting run for the drafts that came with the sources. No model is called."""
    drafts = study.items.filter(source__isnull=False)
    job = study.jobs.create(
        kind=tasks.draft.name, status=Job.Status.DONE, started_by=staff["demo-lead"]
    )
    run = study.drafting_runs.create(
        job=job,
        description="Simulated run: the model-written drafts that come with the demo",
        model="No model was called",
        drafts=drafts.count(),
        misquotes=drafts.filter(current_revision__misquotes=True).count(),
    )
    run.items.set(drafts)
    job.result_url = run.get_absolute_url()
    job.save()


def add_review_cases(study: Study, staff: dict[str, User]) -> None:
    """Add approved checks, and an edited, a disputed and a returned item."""
    first, second = staff["demo-editor"], staff["demo-editor-2"]
    checks = [NewItem("attention", Wording(text, SCALE, key)) for text, key in ATTENTION.items()]
    for code, (text, is_reversed) in REWORDINGS.items():
        wording = Wording(text, SCALE, is_reversed=is_reversed)
        checks.append(NewItem("consistency", wording, twin=study.items.get(code=code)))
    revisions = [item.revision for item in _add_model_written(study, checks)]
    for editor in (first, second):
        decisions.approve_each(study=study, revisions=revisions, by=editor)

    drafts = [NewItem("value", Wording(text, SCALE)) for text in CONTESTED]
    edited, disputed, returned = (item.revision for item in _add_model_written(study, drafts))
    for revision in (edited, disputed, returned):
        decisions.approve(revision=revision, by=first)
    plainer = replace(edited.wording, text="Banks should have to lend more to Black-owned firms.")
    decisions.approve(
        revision=edited, wording=plainer, notes=Notes("", ("Common words",)), by=second
    )
    why = Notes("It would suit any survey; it says little about this community.", ("Relevant",))
    decisions.reject(revision=disputed, notes=why, by=second)
    why = Notes("Better pay, or more respect? Please say which.", ("Unambiguous",))
    decisions.send_back(revision=returned, notes=why, by=second)


def _add_model_written(study: Study, new: list[NewItem]) -> list[Item]:
    return add_items(study=study, new=[replace(n, provenance=PROVENANCE) for n in new], by=None)


def offer_spanish(study: Study, staff: dict[str, User]) -> None:
    languages.offer(study=study, code="es", is_offered=True, by=staff["demo-lead"])


@transaction.atomic
def add_translations(study: Study, staff: dict[str, User]) -> None:
    """Import the model-written Spanish of the value and knowledge items, and of every check."""
    table = read_table(TRANSLATIONS, required=("item_id", "text"))
    editors = [staff["demo-editor"], staff["demo-editor-2"]]
    items = study.items.select_related("current_revision")
    # A check has no code of its own, so its row names it by its English.
    named = {item.revision.text if item.rules.is_check else item.code: item for item in items}
    rows = table.frame.assign(
        item_id=[named[name].code for name in table.frame["item_id"]],
        revision=[named[name].revision.number for name in table.frame["item_id"]],
        language="es",
    )
    with TemporaryDirectory() as folder:
        for turn, editor in enumerate(editors):
            write_table(rows[turn::2], path := Path(folder) / f"spanish-{turn + 1}.csv")
            import_translations(study=study, language="es", path=path, by=editor)
    written = Translation.objects.filter(revision__item__study=study).order_by("revision")
    for editor, other in zip(editors, editors[::-1], strict=True):
        for translation in written.filter(author=other).select_related("revision__item"):
            services.approve(translation=translation, by=editor)
    for number, (code, text) in enumerate(CORRECTIONS.items()):
        revision = named[code].revision
        words = replace(services.Words.of(revision.translations.get()), text=text)
        services.write(
            revision=revision, language="es", words=words, seen=1, by=editors[number % 2]
        )


def add_blind_sample(study: Study, staff: dict[str, User]) -> None:
    editors = [staff[name] for name in RATED]
    samples.draw(
        study=study, size=SAMPLE_SIZE, editors=editors, seed=RATING_SEED, by=staff["demo-lead"]
    )


@transaction.atomic
def add_ratings(study: Study, staff: dict[str, User]) -> None:
    """Give the blind sample seeded random ratings."""
    sample, rng = study.samples.get(), random.Random(RATING_SEED)
    for pick in sample.picks.order_by("position"):
        usual, *whims = rng.choices(Rating.Verdict.values, VERDICT_SHARES, k=1 + len(RATED))
        for (name, rated), whim in zip(RATED.items(), whims, strict=True):
            if pick.position <= rated:
                verdict = usual if rng.random() < CONFORMITY else whim
                samples.rate(pick=pick, verdict=verdict, by=staff[name])


def add_shifts(study: Study, staff: dict[str, User]) -> None:
    """Store simulated cross-group shifts for the first items that await review."""
    chance = random.Random(3)
    waiting = backlog.awaiting_review(study).select_related("current_revision")
    for item in waiting.order_by("rank", "pk")[:ITEMS_WITH_SHIFTS]:
        # Either direction is as likely, so the demo claims nothing about any community.
        lean = chance.uniform(0.3, 0.7)
        plain = _simulated_readings(item.revision, lean, chance)
        member = _simulated_readings(item.revision, lean + chance.gauss(0, 0.2), chance)
        if item.rules.has_key:
            member = plain  # An invented gap in knowledge would read as a slur, however marked.
        store(
            item.revision,
            *paired(plain, member, len(item.revision.options)),
            model="simulated",
            persona=study.persona,
            is_simulated=True,
        )


def _simulated_readings(revision: Revision, lean: float, chance: random.Random) -> list[Reading]:
    """Simulate a model's readings of one wording.

    `lean` is a place on the scale from 0 to 1, or the chance of knowing the key.
    """
    options = len(revision.options)

    def reading() -> Reading:
        if chance.random() < 0.03:
            return Reading(Status.REFUSED)
        if revision.answer:
            knows = chance.random() < lean
            return Reading(
                Status.ANSWERED, revision.answer if knows else chance.randint(1, options)
            )
        point = round(1 + (options - 1) * chance.gauss(lean, 0.1))
        return Reading(Status.ANSWERED, min(max(point, 1), options))

    return [reading() for variant in VARIANTS if variant.as_member]


def add_near_duplicates(study: Study, staff: dict[str, User]) -> None:
    new = [
        NewItem(
            item.kind,
            replace(item.revision.wording, text=NEAR_DUPLICATES[item.code]),
            topic=item.topic,
            provenance=item.provenance,
        )
        for item in study.items.filter(code__in=NEAR_DUPLICATES).order_by("pk")
    ]
    add_items(study=study, new=new, by=staff["demo-lead"])
    find_pairs(study, Method.SPELLING)


def run_jobs(study: Study, staff: dict[str, User]) -> None:
    """Suggest keywords and search for similar items, now that all sources and items are in."""
    jobs.run_queued(study, suggest_keywords, search)
