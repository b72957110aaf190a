"""Simulate a sample, skewed as volunteers tend to be, so that weighting visibly matters.

The opinions are random numbers. Each person has a few outlooks that run through all their answers,
as in a real survey, which gives the model something to find. Groups differ in them by seeded draws
that know nothing of an item's wording, so they say nothing about any real group of people.
"""

import json
import random
import tomllib
from functools import cache
from math import exp
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.db import connection

from civiq.demo import DATA
from items.kinds import story
from items.models import Item
from studies.errors import Refused
from studies.models import Study, User
from surveys import keys, sql
from surveys.assignment import dif_audit, mix, recount
from surveys.assignment.places import Sample
from surveys.kinds import ASKING, LONG
from surveys.models import Answer, Link, Respondent, Stratum
from surveys.quality import simulation

PEOPLE, PILOT_PEOPLE = 1300, 60
SEED = 20
DECLINE_RATE = 0.02
SKIP_RATE = 0.02
CARELESS_RATE = 0.12
# The shares who leave at the demographics, and in the middle of their last block.
LEAVE_EARLY, LEAVE_MIDWAY = 0.05, 0.15
COMPREHENSION = {"clearly": 0.76, "roughly": 0.14, "cannot": 0.02, "": 0.08}

# How much more often than in the population each level turns up.
TURNOUT = {
    "18-29": 2.0,
    "30-44": 1.4,
    "60+": 0.45,
    "Female": 1.6,
    "Urban": 1.5,
    "Bachelor's or higher": 2.6,
    "Some college": 1.3,
    "Less than high school": 0.55,
    "Heterosexual": 2.0,
}
# A level with no target gets a made-up share: rare beside counted levels, else falling by position.
UNCOUNTED_SHARE = 0.022
# The strata that sway outlooks, and by about how much from their first level to their last.
SWAY = {"age": 1.6, "gender": 1.1, "education": 1.6, "urbanicity": 0.6}
# The strata whose first level differs in outlook from all the rest. Any other sways nothing.
SET_APART = {"sexual_orientation": 1.4, "carceral_history": 1.0, "disability": 0.8}
OUTLOOKS = 3
UNFAIR_RATE = 0.15
EASE = {"easy": 1.6, "medium": 0.4, "hard": -0.7}
# The share who accept an essay or a story after their last block, and the seconds that it takes.
ACCEPT_OFFER, LONG_SECONDS = 0.8, (200, 480)

_BLOCK = """
INSERT INTO surveys_block (id, respondent_id, wave_id, number, weight, is_finished, seconds)
VALUES (%s, %s, %s, %s, %s, %s, %s)
"""
_ANSWER = """
INSERT INTO surveys_answer (id, respondent_id, block_id, position, item_id, revision_id, language,
    repeat, part, "order", value, status, comprehension, asks_comprehension, milliseconds, turn)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, 0)
"""

SENTENCES = DATA / "sample_sentences.toml"
# How often a reader finds the key, by task. Otherwise they guess.
READS_RIGHT = {story.ATTITUDE: 0.7, story.SELECTION: 0.75}


class _Block(NamedTuple):
    """A row for `_BLOCK`. Thousands of models would take longer to make than to store."""

    id: int
    respondent_id: int
    wave_id: int
    number: int
    weight: float
    is_finished: bool
    seconds: int | None


def add(study: Study, staff: dict[str, User]) -> None:
    if connection.vendor == "sqlite":  # Random keys touch every page, and 2 MB hold too few.
        sql.run("PRAGMA cache_size=-32000")
    simulate(link=Link.objects.get(wave__study=study, wave__is_pilot=True), people=PILOT_PEOPLE)
    count_answers(study, staff)
    simulate(link=Link.objects.get(slug=study.slug))


def count_answers(study: Study, staff: dict[str, User]) -> None:
    """Bring the tallies up to date with the simulated answers. Weighting need not wait for this."""
    recount.recount_tallies(study)


def simulate(*, link: Link, people: int = PEOPLE) -> None:
    """Fill the wave of `link`, through it and through the wave's other open links."""
    study = link.study
    if not study.is_demo:
        raise Refused(f"{study} is a real study, and takes no simulated answers.")
    rng = np.random.default_rng(SEED)
    strata = list(study.strata.prefetch_related("levels"))
    approved = study.items.filter(status=Item.Status.APPROVED, kind__in=ASKING)
    items = list(approved.select_related("current_revision").order_by("pk"))
    levels = {stratum.name: _draw_levels(stratum, people, rng) for stratum in strata}
    blocks = rng.integers(1, 6, people) * (rng.random(people) > LEAVE_EARLY)
    answers = _answers(study, items, blocks, _leanings(levels, items, rng), rng)
    placed = set(answers.loc[answers["status"] != Answer.Status.PENDING, "respondent"])
    labels = {stratum.name: [level.label for level in stratum.levels.all()] for stratum in strata}
    consent = study.consents.latest()
    respondents = Respondent.objects.bulk_create(
        Respondent(
            id=keys.random_key(),
            study=study,
            link=through,
            consent=consent,
            simulated=True,
            place=Respondent.Place.HELD if person in placed else Respondent.Place.NONE,
            demographics={
                name: labels[name][drawn[person]]
                for name, drawn in levels.items()
                if rng.random() > DECLINE_RATE
            }
            if blocks[person]
            else None,
        )
        for person, through in enumerate(_links(link, people, rng))
    )
    recount.recount_places(study)
    stored = _store(link, respondents, items, answers)
    _accept_offers(link, respondents, stored, items, levels["age"] / levels["age"].max() - 0.5)


def _links(link: Link, people: int, rng: np.random.Generator) -> list[Link]:
    """Choose a link for each person.

    A capped one is at most half filled, to leave room for visitors.
    """
    others = link.wave.links.filter(needs_ticket=False, is_paused=False, exclusion="")
    others = others.exclude(pk=link.pk).order_by("pk")
    chosen: list[Link] = []
    for other in others:
        share = int(people / (len(others) + 1) * rng.uniform(0.5, 1))
        chosen += [other] * (share if other.cap is None else min(share, other.cap // 2))
    return chosen + [link] * (people - len(chosen))


def _draw_levels(stratum: Stratum, people: int, rng: np.random.Generator) -> np.ndarray:
    shares = np.array(
        [
            level.target or UNCOUNTED_SHARE if stratum.has_targets else (level.position + 1) ** -2.5
            for level in stratum.levels.all()
        ]
    )
    shares *= [TURNOUT.get(level.label, 1) for level in stratum.levels.all()]
    return rng.choice(len(shares), size=people, p=shares / shares.sum())


def _leanings(
    levels: dict[str, np.ndarray], items: list[Item], rng: np.random.Generator
) -> np.ndarray:
    """Draw how far each person leans toward agreeing with, or knowing, each item.

    Opinions go by a person's outlooks. Knowledge goes by one ability, and only a few of its items
    are easier for some outlooks, and so for some groups.
    """
    people, is_test = len(levels["age"]), np.array([item.rules.has_key for item in items])
    outlooks = rng.normal(0, 0.6, (people, OUTLOOKS))
    for name, sway in (SWAY | SET_APART).items():
        last = 1 if name in SET_APART else np.quantile(levels[name], 0.95)
        scale, direction = np.minimum(levels[name] / last, 1), rng.normal(size=OUTLOOKS)
        outlooks += np.outer(scale - scale.mean(), sway * direction / np.linalg.norm(direction))
    is_swayed = ~is_test | (rng.random(len(items)) < UNFAIR_RATE)
    leanings = outlooks @ (rng.normal(0, 0.65, (OUTLOOKS, len(items))) * is_swayed)
    leanings += rng.normal(0.3, 0.6, len(items)) + rng.normal(0, 0.6, leanings.shape)
    return leanings + np.outer(rng.normal(0, 1.2, people) + levels["age"] / 3 - 0.5, is_test)


def _answers(
    study: Study,
    items: list[Item],
    blocks: np.ndarray,
    leanings: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    places: dict[int | None, int] = {item.pk: place for place, item in enumerate(items)}
    audited, shares = dif_audit.chosen(study), mix.afresh(study.pk)
    cards = [
        simulation.Card(
            item.kind,
            len(item.revision.options) or 2,  # `_long_answer` answers those with none
            item.revision.answer or 0,
            places.get(item.twin_id, -1),
            item.revision.is_reversed,
            item.pk in audited,
        )
        for item in items
    ]
    leanings = leanings + [EASE.get(item.revision.difficulty, 0) for item in items]
    survey, people = study.survey, len(blocks)
    asked = simulation.deal(
        cards,
        blocks,
        size=survey.block_size,
        check_rate=survey.check_rate,
        seed=SEED,
        shares=shares,
    )
    manners = [simulation.Manner(), *simulation.CARELESS.values()]
    drawn = rng.integers(1, len(manners), people) * (rng.random(people) < CARELESS_RATE)
    answers = pd.concat(
        simulation.answer(rows, cards, leanings, manners[manner], rng)
        for manner, rows in asked.groupby(drawn[asked["respondent"]])
    )
    person, count = answers["respondent"].to_numpy(), len(answers)
    last_saved = np.where(rng.random(people) < LEAVE_MIDWAY, rng.geometric(0.3, people) - 1, np.inf)
    is_left = (answers["block"] == blocks[person]) & (answers["position"] > last_saved[person])
    is_skipped = rng.random(count) < SKIP_RATE
    is_asked = np.array([ASKING[card.kind].asks_comprehension for card in cards])
    understood = rng.choice(list(COMPREHENSION), count, p=list(COMPREHENSION.values()))
    understood[~is_asked[answers["revision"]] | is_left | is_skipped] = ""
    status = np.select(
        [is_left, is_skipped, understood == Answer.Comprehension.CANNOT],
        [Answer.Status.PENDING.value, Answer.Status.SKIPPED.value, Answer.Status.CANNOT.value],
        Answer.Status.ANSWERED.value,
    )
    return answers.assign(
        status=status,
        comprehension=understood,
        asks_comprehension=is_asked[answers["revision"]],
        option=answers["option"].mask(is_left | is_skipped, 0),
        milliseconds=answers["milliseconds"].mask(is_left).fillna(0).astype(int),
    )


def _store(
    link: Link, people: list[Respondent], items: list[Item], answers: pd.DataFrame
) -> list[_Block]:
    """Store the answers, and return their blocks, with each person's in order."""
    sample, language = Sample.of(link.study.pk), link.study.language
    weights = [float(f"{sample.weight(person.demographics or {}):.2g}") for person in people]
    is_pending = answers["status"] == Answer.Status.PENDING
    by_block = answers.assign(is_pending=is_pending).groupby(["respondent", "block"])
    ends = by_block.agg({"seconds": "first", "is_pending": "any"}).reset_index()
    blocks = [
        _Block(
            id=keys.random_key(),
            respondent_id=people[person].pk,
            wave_id=link.wave_id,
            number=number,
            weight=weights[person],
            is_finished=not is_open,
            seconds=None if is_open else int(seconds),
        )
        for person, number, seconds, is_open in ends.itertuples(index=False)
    ]
    sql.run_each(_BLOCK, blocks)
    # As when a block is dealt, its answers have neighbouring keys.
    first_keys, places = np.array([keys.random_key() // 2 for _ in blocks]), by_block.ngroup()
    its_block = [blocks[place] for place in places.tolist()]
    its_item = [items[place] for place in answers["revision"].tolist()]
    columns = (
        (first_keys[places] + answers["position"].to_numpy()).tolist(),
        [block.respondent_id for block in its_block],
        [block.id for block in its_block],
        answers["position"].tolist(),
        [item.id for item in its_item],
        [item.current_revision_id for item in its_item],
        [language] * len(answers),
        (answers["block"] * [item.kind == "attention" for item in its_item]).tolist(),
        [1] * len(answers),
        answers["order"].tolist(),
        [str(option) if option else None for option in answers["option"].tolist()],
        *(answers[name].tolist() for name in ("status", "comprehension", "asks_comprehension")),
        [each or None for each in answers["milliseconds"].tolist()],
    )
    # In the order of their keys, which is the table's own.
    sql.run_each(_ANSWER, sorted(zip(*columns, strict=True), key=itemgetter(0)))
    return blocks


def _accept_offers(
    link: Link, people: list[Respondent], stored: list[_Block], items: list[Item], ages: np.ndarray
) -> None:
    """Give most of those who finished their last block one more, of an essay or a story."""
    rng, language = random.Random(SEED), link.study.language
    offered = [item for item in items if item.kind in LONG]
    shares = [ASKING[item.kind].parts for item in offered]
    latest = {block.respondent_id: block for block in stored}
    blocks, rows = [], []
    for person, age in zip(people, ages, strict=True):
        last = latest.get(person.pk)
        if not (offered and last and last.is_finished and rng.random() < ACCEPT_OFFER):
            continue
        (item,), seconds = rng.choices(offered, shares), rng.randint(*LONG_SECONDS)
        block = last._replace(id=keys.random_key(), number=last.number + 1, seconds=seconds)
        blocks.append(block)
        where = (person.pk, block.id, 1, item.pk, item.current_revision_id, language, 0)
        said = (*_long_answer(item, age, rng), Answer.Status.ANSWERED.value, "", False)
        rows.append((keys.random_key(), *where, *said, seconds * 1000))
    sql.run_each(_BLOCK, blocks)
    sql.run_each(_ANSWER, rows)


def _long_answer(item: Item, age: float, rng: random.Random) -> tuple[int, str, str]:
    """Simulate a long answer's part, order and value, as they are stored.

    `age` runs from -0.5 to 0.5.
    """
    wording = item.revision.wording
    part, order = ASKING[item.kind].deal(wording, rng)
    if ask := item.rules.questions:
        questions = ask(wording)
        value: Any = [
            each.answer
            if rng.random() < READS_RIGHT[each.task]
            else rng.randint(1, len(each.options))
            for each in (questions[number - 1] for number in order)
        ]
    else:
        value = _text(item.code, age, rng)
    return part, json.dumps(order), json.dumps(value)


def _text(code: str, age: float, rng: random.Random) -> str:
    themes = _themes()
    main, other = rng.choices(themes, [exp(theme["lean"] * age) for theme in themes], k=2)
    sentences = [*rng.sample(main["sentences"], 2), rng.choice(other["sentences"])]
    opening = [main["openings"][code]] if code in main["openings"] else []
    return " ".join(dict.fromkeys([*opening, *sentences]))


@cache
def _themes() -> list[dict[str, Any]]:
    return list(tomllib.loads(SENTENCES.read_text("utf-8")).values())
