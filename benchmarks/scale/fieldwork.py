"""Simulated respondents with their blocks and answers, by raw inserts."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from django.db import connection, transaction

from benchmarks.scale.workshop import PROVENANCE
from benchmarks.survey.arrivals import Arrivals
from civiq.demo.sample import COMPREHENSION, LEAVE_MIDWAY, SKIP_RATE
from studies.models import Study
from surveys import keys, sql
from surveys.assignment import provisional_weights, recount
from surveys.models import Link, Respondent
from surveys.quality import simulation

BLOCK, HANDS, CARELESS_HANDS = 10, 200, 16
ROWS_AT_ONCE = 100_000
STATUSES = ("answered", "cannot_answer", "skipped", "pending")


def fill(study: Study, *, people: int, answers: int) -> None:
    rng = np.random.default_rng(0)
    approved = study.items.filter(provenance=PROVENANCE, status="approved")
    items = list(approved.select_related("current_revision").order_by("pk"))
    places = {item.pk: place for place, item in enumerate(items)}
    cards = [
        simulation.Card(i.kind, len(own.options), own.answer or 0, places.get(i.twin_id, -1))
        for i in items
        for own in [i.revision]
    ]
    link = Link.objects.get(slug=study.slug)
    ids = np.array([person.pk for person in _respondents(link, people)])
    given = pd.concat(_answers(cards, people, answers, rng), ignore_index=True)
    given["respondent"] = ids[given["respondent"]]
    # Anyone's weight stays as it is stored here, unless more people come.
    weights = pd.Series(provisional_weights.raked(study.pk))
    is_first = (given["position"] == 1).to_numpy()
    block = np.cumsum(is_first) - 1
    blocks = given[is_first].reset_index(drop=True)
    is_finished = np.bincount(block, given["status"] == "pending") == 0
    block_ids = rng.integers(2**63, size=len(blocks))
    with _without_indexes("surveys_block"):
        _insert(
            "surveys_block",
            id=block_ids,
            respondent_id=blocks["respondent"],
            wave_id=link.wave_id,
            number=blocks["block"],
            weight=weights[blocks["respondent"]],
            is_finished=is_finished,
            seconds=blocks["seconds"].where(is_finished),
        )
    place = given["revision"].to_numpy()
    chosen = (given["option"] - 1).where(given["status"].isin(STATUSES[:2]), -1)
    is_attention = np.array([card.kind == "attention" for card in cards])[place]
    with _without_indexes("surveys_answer"):
        _insert(
            "surveys_answer",
            # As in the survey, the keys of a block's answers are neighbours.
            id=rng.integers(2**62, size=len(blocks))[block] + given["position"],
            respondent_id=given["respondent"],
            block_id=block_ids[block],
            item_id=np.array([item.pk for item in items], np.int32)[place],
            revision_id=np.array([item.revision.pk for item in items], np.int32)[place],
            repeat=given["block"] * is_attention,
            language=study.language,
            part=1,
            turn=given["position"],
            value=pd.Categorical.from_codes(chosen, list("12345")),
            **given[["position", "order", "status", "comprehension", "milliseconds"]],
            asks_comprehension=given["comprehension"] != "",
        )
    recount.recount_places(study)
    sums = pd.DataFrame({"w": blocks["respondent"].map(weights).to_numpy()[block]})
    sums = sums.assign(square=sums["w"] ** 2)[given["status"] == "answered"]
    with transaction.atomic():
        for at, total, squares in sums.groupby(place[sums.index]).sum().itertuples():
            tally = study.tallies.filter(item=items[at])
            tally.update(weights=total, squares=squares, size=total**2 / squares)


def _respondents(link: Link, count: int) -> list[Respondent]:
    arrivals, consent = Arrivals.draw(count, most_blocks=1, seed=0), link.study.consents.latest()
    links = list(link.wave.links.filter(needs_ticket=False, cap=None))
    return Respondent.objects.bulk_create(
        Respondent(
            id=keys.random_key(),
            study=link.study,
            link=links[person % len(links)],
            consent=consent,
            simulated=True,
            place=Respondent.Place.HELD,
            demographics=arrivals.demographics(person),
        )
        for person in range(count)
    )


def _answers(
    cards: list[simulation.Card], people: int, answers: int, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    """The survey's own code deals a few hands. Each is played by many, on other items."""
    sizes = rng.gamma(4, size=HANDS)
    blocks = np.ceil(sizes / sizes.mean() * answers / people / BLOCK).astype(int)
    hands = simulation.deal(cards, blocks, size=BLOCK, check_rate=0.1, seed=0)
    twins = {card.twin for card in cards}
    usual = [
        np.array([at for at, card in enumerate(cards) if card.kind == kind and at not in twins])
        for kind in ("value", "knowledge")
    ]
    leaning = rng.normal(0.3, 0.6, len(cards))
    is_test = np.array([card.kind == "knowledge" for card in cards])
    careless = list(simulation.CARELESS.values())
    for round_ in range(math.ceil(people / HANDS)):
        swap = np.arange(len(cards))
        for own in usual:
            swap[own] = rng.permutation(own)
        asked = hands[hands["respondent"] < people - round_ * HANDS]
        asked = asked.assign(revision=swap[asked["revision"]])
        leanings = leaning + rng.normal(0, 0.9, (HANDS, len(cards)))
        leanings += np.outer(rng.normal(0, 1.2, HANDS), is_test)
        manners = simulation.Manner(), careless[round_ % len(careless)]
        for is_careless, rows in asked.groupby(asked["respondent"] < CARELESS_HANDS):
            given = simulation.answer(rows, cards, leanings, manners[int(is_careless)], rng)
            yield _with_gaps(given, is_test, blocks, rng).assign(
                respondent=given["respondent"] + round_ * HANDS
            )


def _with_gaps(
    given: pd.DataFrame, is_test: np.ndarray, blocks: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """With skips, "cannot answer", and last blocks that were left midway, in small types."""
    person = given["respondent"].to_numpy()
    last = np.where(rng.random(HANDS) < LEAVE_MIDWAY, rng.integers(1, BLOCK, HANDS), BLOCK)
    is_left = (given["block"] == blocks[person]) & (given["position"] > last[person])
    is_skipped = rng.random(len(given)) < SKIP_RATE
    ratings = list(COMPREHENSION)
    rating = rng.choice(len(ratings), len(given), p=list(COMPREHENSION.values()))
    rating[is_test[given["revision"]] | is_left | is_skipped] = ratings.index("")
    status = np.select([is_left, is_skipped, rating == ratings.index("cannot")], [3, 2, 1])
    small = {"block": "int16", "position": "int8", "revision": "int32", "option": "int8"}
    return given.astype(small | {"seconds": "float32"}).assign(
        status=pd.Categorical.from_codes(status, STATUSES),
        comprehension=pd.Categorical.from_codes(rating, ratings),
        milliseconds=given["milliseconds"].mask(is_left).astype("float32"),
    )


@contextmanager
def _without_indexes(table: str) -> Iterator[None]:
    """The indexes of unique constraints are part of the table, and stay."""
    indexes = sql.rows(
        "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = %s AND sql > ''",
        table,
    )
    with connection.constraint_checks_disabled(), transaction.atomic():
        for name, _ in indexes:
            sql.run(f'DROP INDEX "{name}"')
        yield
        for _, statement in indexes:
            sql.run(statement)


def _insert(table: str, **columns: object) -> None:
    """In the order of the keys, which only ever appends. SQLite stores NaN as null."""
    rows = pd.DataFrame(
        {name: getattr(cells, "array", cells) for name, cells in columns.items()}, copy=False
    )
    names = ", ".join(f'"{name}"' for name in rows)
    statement = f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})"
    order = rows["id"].to_numpy().argsort()
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows.take(order[start : start + ROWS_AT_ONCE])
        cells = (column.tolist() for _, column in some.items())
        connection.connection.executemany(statement, zip(*cells, strict=True))
