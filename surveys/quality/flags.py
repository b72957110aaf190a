"""Flag careless people, by counting the signs of it in their own answers alone.

`answers` has a row for each question that was answered, so none for a skip or "cannot answer":
respondent, block (its number), position, revision, option, order (as JSON text), milliseconds,
and seconds (the block's). Either time may be missing.
"""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from items.scales import OptionScale
from surveys.quality.rules import BY_KORNAT, REASONS, Rules

# In an export, a flagged respondent's `excluded` begins with this mark.
FLAGGED = "flagged: "

# A run is telling once shuffling would line its options up less than once in this many tries.
TELLING_ODDS = 1000

KORNAT_OFF_SIDE = 3
KORNAT_FEWEST_PAIRS = 3
# Without JavaScript a whole block shares one time, so a few answers are a single observation.
FEWEST_TIMED = 10


@dataclass(frozen=True)
class Bank:
    """Hold what the checks know of the items, by revision. Knowledge keys are no part of it."""

    options: dict[int, int]  # how many
    shuffled: frozenset[int]
    attention_keys: dict[int, int]
    pairs: list[tuple[int, int, bool]]  # the check, its twin, and whether it is reversed
    scales: dict[int, OptionScale] = field(default_factory=dict)  # of value items and checks


@dataclass(frozen=True)
class Evidence:
    """Hold the signs of carelessness, counted by person and by check."""

    people: pd.DataFrame  # counts, by respondent
    checks: pd.DataFrame  # `judged` and `failed`, by the check's revision


def gather(answers: pd.DataFrame, bank: Bank, rules: Rules) -> Evidence:
    """Count each person's failed checks, fast answers and answers in runs."""
    person, respondents = pd.factorize(answers["respondent"])
    block = answers["block"].to_numpy(np.int64)
    # Stored answers come in this order, which a stable sort sees at once.
    place = (person * (block.max(initial=0) + 1) + block) << 16 | answers["position"].to_numpy()
    answers = answers.assign(person=person).take(place.argsort(kind="stable"))
    answers = answers.reset_index(drop=True)
    answers["options"] = answers["revision"].map(bank.options)
    keys = answers["revision"].map(bank.attention_keys)
    answers["missed"] = keys.notna() & (answers["option"] != keys)
    attention = answers.loc[keys.notna(), ["person", "revision", "missed"]]
    pairs = _pairs(answers, bank)
    seconds = _seconds(answers)

    def count(rows: pd.DataFrame, where: pd.Series | np.ndarray | None = None) -> np.ndarray:
        chosen = rows["person"] if where is None else rows["person"][where]
        return np.bincount(chosen, minlength=len(respondents))

    people = {
        "answers": count(answers),
        "attention": count(attention),
        "attention_failed": count(attention, attention["missed"]),
        "pairs": count(pairs),
        "pairs_failed": count(pairs, pairs["missed"]),
        "off_side": _off_side(pairs).reindex(range(len(respondents)), fill_value=0).to_numpy(int),
        "timed": count(answers, seconds.notna()),
        "fast": count(answers, seconds < rules.fast_seconds),
        "in_runs": count(answers, _in_runs(answers, bank, rules.run_length)),
    }
    checks = pd.concat([attention, pairs[attention.columns]]).groupby("revision")["missed"]
    return Evidence(pd.DataFrame(people, respondents), checks.agg(judged="size", failed="sum"))


def with_rushes(people: pd.DataFrame, given: pd.Series, rushed: pd.Series) -> pd.DataFrame:
    """Add to `Evidence.people` the percentage of each person's answers in rushed blocks.

    `given` and `rushed` count answers of every kind, by respondent. Someone who rushed only written
    answers or stories gets a row here.
    """
    percents = (100 * rushed / given).dropna()
    everyone = people.reindex(people.index.union(percents.index), fill_value=0)
    return everyone.assign(rushed_percent=percents.reindex(everyone.index, fill_value=0))


def flag(people: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Return a column of truths for each of `REASONS`, from `Evidence.people`."""
    from scipy.special import bdtrc  # It is slow to import, and the simulation needs only `Bank`.

    def exceeds(failed: str, tried: str, percent: int | None) -> pd.Series:
        """Test one-sidedly whether the exact binomial P(X ≥ failed) is under the chance allowed."""
        if percent is None:
            return pd.Series(False, people.index)
        tail = bdtrc(people[failed] - 1, people[tried], percent / 100)
        return (people[failed] > 0) & (tail < rules.chance_percent / 100)

    flags = pd.DataFrame(False, people.index, list(REASONS))
    if rules.method == BY_KORNAT:
        flags["attention"] = people["attention_failed"] > 0
        flags["consistency"] = people["off_side"] >= KORNAT_OFF_SIDE
        flags["unchecked"] = (people["attention"] == 0) | (people["pairs"] < KORNAT_FEWEST_PAIRS)
    else:
        flags["attention"] = exceeds("attention_failed", "attention", rules.attention_percent)
        flags["consistency"] = exceeds("pairs_failed", "pairs", rules.pair_percent)
    is_timed = people["timed"] >= FEWEST_TIMED
    flags["speeding"] = is_timed & exceeds("fast", "timed", rules.fast_percent)
    if rules.run_percent is not None:
        flags["straight"] = 100 * people["in_runs"] > rules.run_percent * people["answers"]
    if rules.rushed_percent is not None:
        flags["rushed"] = people.get("rushed_percent", 0) > rules.rushed_percent
    return flags


def reasons(flags: pd.DataFrame) -> dict[int, str]:
    """Return what an export says of each flagged respondent."""
    return {
        key: FLAGGED
        + ", ".join(REASONS[name] for name, is_set in zip(flags, row, strict=True) if is_set)
        for key, *row in flags[flags.any(axis="columns")].itertuples()
    }


def _pairs(answers: pd.DataFrame, bank: Bank) -> pd.DataFrame:
    """Return each pair with both halves answered.

    It fails on opposite sides; neutral is on neither. A check is answered on its twin's scale. An
    answer off that scale, or among options with no order, has no side and is not judged.
    """
    known = pd.DataFrame(bank.pairs, columns=["revision", "twin", "is_reversed"]).astype("int64")
    halves = answers[answers["revision"].isin([*known["revision"], *known["twin"]])]
    chosen = halves[["person", "revision", "option"]]
    sides = pd.DataFrame(
        [
            (twin, option, side)
            for twin in bank.scales.keys() & set(known["twin"])
            for option, side in enumerate(bank.scales[twin].sides, 1)
            if side is not None
        ],
        columns=["twin", "option", "side"],
    ).astype("int64")
    twins = chosen.rename(columns={"revision": "twin"}).merge(sides, on=["twin", "option"])
    twins = twins.drop(columns="option").rename(columns={"side": "twin_side"})
    checks = chosen.merge(known, on="revision").merge(sides, on=["twin", "option"])
    pairs = checks.merge(twins, on=["person", "twin"])
    pairs["side"] *= 1 - 2 * pairs["is_reversed"]
    return pairs.assign(missed=pairs["side"] * pairs["twin_side"] < 0)


def _off_side(pairs: pd.DataFrame) -> pd.Series:
    """Count, as KorNAT does, the most answers to one question's paraphrases off their usual side.

    That side is the one on which most of the person's answers to the question fall.
    """
    twins = pairs.drop_duplicates(["person", "twin"])
    said = pd.concat([pairs, twins.assign(side=twins["twin_side"])])
    by_question = said.groupby(["person", "twin", "side"]).size().groupby(["person", "twin"])
    return (by_question.sum() - by_question.max()).groupby("person").max()


def _seconds(answers: pd.DataFrame) -> pd.Series:
    """Return the phone's own time, or else an even share of the block's.

    Skips are taken to be instant.
    """
    is_first = np.diff(answers["person"], prepend=-1) | np.diff(answers["block"], prepend=-1)
    block = np.cumsum(is_first != 0)
    answered = np.bincount(block)[block]
    own = answers["milliseconds"].astype(float) / 1000
    return own.fillna(answers["seconds"].astype(float) / answered)


def _in_runs(answers: pd.DataFrame, bank: Bank, length: int) -> np.ndarray:
    """Mark the answers that lie in a long run of one slot that no honest opinion explains.

    Someone may well agree ten times running. So a run counts only if it also holds across enough
    shuffled questions, or straight through an attention check that asked for another slot.
    """
    slot, options = _slots(answers), answers["options"].to_numpy(float)
    # Options off the scale always stand last, so choosing one is no surprise.
    fixed = {revision: len(scale.off) for revision, scale in bank.scales.items() if scale.off}
    moving = options - answers["revision"].map(fixed).fillna(0).to_numpy(float)
    is_shuffled = answers["revision"].isin(bank.shuffled) & (slot <= moving)
    surprise = np.where(is_shuffled, np.log(moving.clip(1)), 0)
    # With two options, chance alone would often give a run: in a study of dilemmas, it would flag
    # several honest people in a hundred.
    surprise[moving == 2] /= 2
    is_new_person = np.diff(answers["person"], prepend=-1) != 0
    found = np.zeros(len(answers), bool)
    # Questions differ in their number of options, so "always the last" is counted from below.
    for place in (slot, options - slot):
        run = np.cumsum(is_new_person | (np.diff(place, prepend=-1) != 0))
        is_unlikely = np.bincount(run, surprise) >= np.log(TELLING_ODDS)
        ignores_check = np.bincount(run, answers["missed"]) > 0
        found |= ((np.bincount(run) >= length) & (is_unlikely | ignores_check))[run]
    return found


def _slots(answers: pd.DataFrame) -> np.ndarray:
    """Return where on the screen each chosen option stood, from 1.

    Each distinct order is parsed once.
    """
    codes, texts = pd.factorize(answers["order"])
    orders = [json.loads(text) for text in texts]
    slots = np.zeros((len(orders), max(map(len, orders), default=0) + 1), int)
    for code, order in enumerate(orders):
        slots[code, order] = range(1, len(order) + 1)
    return slots[codes, answers["option"].to_numpy(int)]
