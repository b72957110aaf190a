"""What a reader should know about a run's scores, in sentences."""

from collections.abc import Iterator

from llms.replies.choice import Status
from scoring.engine.protocol import CONDITIONS
from scoring.kinds.registry import CHOICES, CHOICES_IN_WORDS, METRICS, SCORERS
from scoring.report import askings, checkpoints, constants, options, other_run
from scoring.stats.comparison import every_score
from scoring.stats.distributions import Distributions
from scoring.stats.intervals import FEW_ITEMS
from scoring.stats.scorecard import Graded
from scoring.stats.scores import BASELINES, BEST_CONSTANT, PERFECT_SAMPLED, Score
from scoring.stats.similarity import TITLES
from tabular.plurals import counted
from weighting.dataset import MODELLED

SIMULATED = "SIMULATED: this dataset holds simulated answers, so the scores describe no community."
MODELLED_TRUTH = (
    "The community’s shares in this dataset are modelled, not measured: each was estimated with "
    "the help of people’s answers to other items. Scores and baselines rest on them as they are."
)
ALL_WAVES = (
    "The community’s shares are those of all its waves together. `civiq score --wave latest` "
    "scores against the newest alone."
)
DISTANCES = (
    "Whole distributions score 1 minus the Wasserstein, Jensen-Shannon (JS) or total variation "
    "(TV) distance."
)
NAMES = {name: metric.title for name, metric in METRICS.items()} | TITLES


def notes(graded: Graded, against: Graded | None = None) -> Iterator[str]:
    """Yield the notes on a run. None names an item, so they can be shown publicly."""
    yield from cautions(graded, against)
    yield from remarks(graded)


def cautions(graded: Graded, against: Graded | None) -> Iterator[str]:
    """Yield the notes without which the headline scores, or a comparison, would be misread."""
    calls = graded.record.calls
    yield from checkpoints.cautions(graded)
    yield from options.cautions(graded)
    if graded.ground_truth == MODELLED:
        yield MODELLED_TRUTH
    if graded.wave:
        yield f"The community’s shares are those of the wave “{graded.wave}” alone."
    yield from _on_replies(graded)
    yield from askings.cautions(graded.record)
    if cut := sum(call.cut_short and call.task != "logprobs" for call in calls):
        yield (
            f"The limit on tokens cut {cut:,} of {len(calls):,} replies short. A model that "
            "reasons or explains first needs a higher one."
        )
    for name, score in every_score(graded.card).items():
        if score.unranked:
            yield f"{NAMES[name]} is unranked. {score.unranked}"
    if against:
        yield from other_run.notes(graded, against)
        yield from _on_replies(against, "the other run’s ")


def remarks(graded: Graded) -> Iterator[str]:
    """Yield the notes that can wait until the scores have been read."""
    card = graded.card
    if (whole := card.distributions) and whole.method == "sampling":
        yield _on_sampling(whole)
    yield from checkpoints.notes(graded)
    yield from options.notes(graded)
    if not graded.wave and any(len(item.waves) > 1 for item in graded.items):
        yield ALL_WAVES
    scored = {item_id for score in card.scores.values() if score for item_id in score.earned}
    if unscored := len(card.items) - len(scored):
        why = " in that wave" if graded.wave else "; `civiq weigh` writes a dataset with shares"
        yield f"No score for {unscored:,} of {len(card.items):,} items, which have no shares{why}."
    yield from on_constants(graded)
    for choice in CHOICES.values():
        yield from choice.notes(card.items)
    for name, score in card.scores.items():
        if score:
            yield from _on_score(NAMES[name], score, is_sample=card.is_sample)
    few = [NAMES[name] for name, s in card.scores.items() if s and s.items < FEW_ITEMS]
    if few and not graded.sample:  # A sample's intervals are widened for that.
        yield f"With under {FEW_ITEMS} items, intervals tend to be too narrow: {', '.join(few)}."
    kinds = {item.kind for item in graded.items}
    for kind, scorer in SCORERS.items():
        if found := card.findings.get(kind):
            for name, score in found.scores.items():
                yield from _on_score(NAMES[name], score, is_sample=card.is_sample)
            yield from found.notes
        elif kind in kinds and kind not in CHOICES:
            yield f"{scorer.title}: not asked in this run."
    yield from askings.notes(graded.record)
    for setting in graded.record.settings.get("rejected_settings", ()):
        yield f"The server rejects {setting}, so its own default held."
    if whole and whole.unread:
        yield (
            f"{whole.unread:,} of {whole.replies:,} replies gave no distribution. An item with "
            "none scores 0."
        )


def on_constants(graded: Graded) -> Iterator[str]:
    """Yield where the model fails to beat a constant. A later condition adds only what differs."""
    said: list[str] = []
    for condition, card in graded.cards.items():
        by_title = {NAMES[name]: score for name, score in every_score(card).items()}
        found = constants.findings(by_title, is_sample=card.is_sample)
        for sentence in [each for each in found if each not in said]:
            is_first = card is graded.card
            yield sentence if is_first else f"{CONDITIONS[condition]} prompts: {sentence}"
            said.append(sentence)


def _on_replies(graded: Graded, whose: str = "") -> Iterator[str]:
    """Faults of the file that would otherwise pass for a bad model."""
    cards = graded.cards.values()
    replies = [reply for card in cards for own in card.replies.values() for reply in own]
    if lacking := sum(
        not reply and reading.status is Status.INVALID  # A filtered prompt's is a refusal.
        for card in cards
        for item_id, own in card.replies.items()
        if not all(own)
        for reply, reading in zip(own, card.readings[item_id], strict=True)
    ):
        yield (
            f"{lacking:,} of {whose}{len(replies):,} replies to {CHOICES_IN_WORDS} items are "
            "blank or missing, and score 0. Remove from a predictions file the rows of any "
            "prompt that was not asked."
        )
    if zeros := sum(
        reply in ("0", "(0)") and not reading.option
        for card in cards
        for item_id, own in card.replies.items()
        if "0" in own or "(0)" in own
        for reply, reading in zip(own, card.readings[item_id], strict=True)
    ):
        yield (
            f"“0” is {zeros:,} of {whose}{len(replies):,} replies, but options count from 1. If "
            "these replies count from 0, every score is wrong."
        )


def _on_sampling(whole: Distributions) -> str:
    """Say how much of a sampled distribution's shortfall is only the noise of sampling."""
    expected = []
    for name, score in whole.scores.items():
        perfect, constant = (score.baselines[key].value for key in (PERFECT_SAMPLED, BEST_CONSTANT))
        skill = f" (skill {(perfect - constant) / (1 - constant):z.2f})" if score.skill else ""
        expected.append(f"{perfect:.2f} on {NAMES[name]}{skill}")
    samples = counted(round(whole.replies / len(whole.shares)), "sample")
    return (
        f"Whole distributions rest on {samples} an item, whose noise lowers their scores. In a "
        "simulation with so many, a model that drew from the community’s own shares scores "
        f"{', '.join(expected)}. Take more samples, or use log-probabilities."
    )


def _on_score(name: str, score: Score, *, is_sample: bool) -> Iterator[str]:
    best = score.baselines["best_possible"].value
    if not score.reaches(best):
        yield (
            f"On this sample, the best possible {name} is {best:.4f}, under the threshold of "
            f"{score.threshold:g}. On all the items it may be higher or lower."
            if is_sample
            else f"No model can meet the {name} threshold of {score.threshold:g}: the community is "
            f"so divided that the best possible {name} is {best:.4f}."
        )
    for key, baseline in score.baselines.items():
        if baseline.items < score.items:
            yield (
                f"“{BASELINES[key]}” covers only {baseline.items:,} of "
                f"{name}'s {score.items:,} items."
            )
