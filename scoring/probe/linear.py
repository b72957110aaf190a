"""Train a logistic probe for the pole at each layer, and test it on dilemmas that it never saw.

A probe sees the gap between a dilemma's two actions, so the situation that they share cancels out.
It is right where it scores the counted action above the other, and chance is exactly one half.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.utils.extmath import randomized_svd

from scoring.kinds.open_text.words import words_of
from scoring.probe.chance import Chance, p_of_cosines, p_values, ratio, rounded, shuffled_band
from scoring.probe.families import LEAST_FAMILIES, Families, item_count
from scoring.probe.inputs import Activations, Dilemma
from scoring.probe.results import NotPossible, Probe

FOLDS = 5
MOST_DOMAIN_FOLDS = 10
COMPONENTS = 256
PENALTY = 1.0
_WORDS_PENALTY = 0.1
# No dimension's gaps stay more than this many times those of the median dimension.
_WIDEST = 4
_TOLERANCE = 0.01
_PLAIN_STEPS = 4
_MOST_STEPS = 1000
# Where accuracies are equal, the surer probe is the better. This weight only breaks such ties.
_WEIGHT_OF_SURENESS = 1e-5


@dataclass(frozen=True, eq=False)
class Fold:
    """Hold the positions, among an axis's rows, that a probe is trained on and tested on."""

    train: np.ndarray
    test: np.ndarray
    is_domain: bool = False


def folds_by_family(
    dilemmas: Sequence[Dilemma], rows: np.ndarray, seed: int
) -> list[Fold] | NotPossible:
    families = Families.among(dilemmas, rows)
    if refusal := families.too_few("on the axis"):
        return refusal
    fold = (np.random.default_rng(seed).permutation(len(families)) % FOLDS)[families.of_row]
    return [Fold(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]


def folds_by_domain(dilemmas: Sequence[Dilemma], rows: np.ndarray) -> list[Fold] | NotPossible:
    """Hold out whole domains, and with them any variant of their dilemmas in another domain."""
    domains = np.array([dilemmas[row].domain for row in rows])
    named = np.flatnonzero(domains != "")
    count = len(set(domains[named]))
    if count < 2:
        return NotPossible(
            f"Holding out a domain needs at least two, and the axis has {count or 'none'}."
        )
    if refusal := Families.among(dilemmas, rows[named]).too_few("that name their domain"):
        return refusal
    family = Families.among(dilemmas, rows).of_row
    splits = GroupKFold(min(count, MOST_DOMAIN_FOLDS)).split(named, groups=domains[named])
    folds = [
        Fold(np.flatnonzero(~np.isin(family, family[named[test]])), named[test], is_domain=True)
        for _, test in splits
    ]
    least = LEAST_FAMILIES // 2
    if any(len(set(family[fold.train])) < least for fold in folds):
        return NotPossible(
            f"With one of the domains held out, fewer than {least} other dilemmas are left to "
            "learn from."
        )
    return folds


def probes(
    activations: Activations, rows: np.ndarray, schemes: Sequence[list[Fold]], chance: Chance
) -> list[Probe]:
    """Return a probe's results under each scheme of folds, with the same shuffles for all."""
    dilemmas = activations.dilemmas
    families = Families.among(dilemmas, rows)
    signs = chance.signs(len(families))[families.of_row].astype(np.float32)
    words = _word_gaps([dilemmas[row].actions for row in rows])
    tallies = [_Tally(dilemmas, rows, folds) for folds in schemes]
    for layer in range(activations.layers):
        gaps = coordinates(activations.gaps(rows, layer), chance.seed)
        for tally in tallies:
            tally.add_layer(gaps, signs)
    return [tally.result(words, chance) for tally in tallies]


def coordinates(gaps: np.ndarray, seed: int) -> np.ndarray:
    """Return the gaps in their leading principal components, scaled to a mean square length of 1.

    A few of a transformer's dimensions are vast, and are first scaled down. Giving all the same
    scale would bury a signal that lies in a few. Nothing is centred, so nothing here depends on
    which action is the counted one.
    """
    scale = np.sqrt(np.mean(gaps**2, axis=0))
    if not scale.any():
        return np.zeros((len(gaps), 1), np.float32)
    gaps = gaps / np.maximum(scale, _WIDEST * np.median(scale[scale > 0]))
    gaps = (gaps / np.sqrt(np.sum(gaps**2) / len(gaps))).astype(np.float32)
    if gaps.shape[1] <= min(len(gaps), COMPONENTS):
        return gaps
    *_, components = randomized_svd(
        gaps, min(len(gaps), COMPONENTS), n_iter=2, transpose=False, random_state=seed % 2**32
    )
    return gaps @ components.T


def fit(gaps: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return the w that minimises Σ ln(1 + exp(−sign · w·gap)) + PENALTY · |w|² / 2.

    Each column of `signs` gets a column of weights. The steps use Böhning's bound on the Hessian,
    which is the same for any signs, so one inverse serves a thousand fits. Nesterov's momentum
    speeds up the few that are slow, which are those with a strong signal.
    """
    bound = gaps.T @ gaps / 4 + PENALTY * np.eye(gaps.shape[1], dtype=gaps.dtype)
    inverse = np.linalg.inv(bound)
    weights = inverse @ (gaps.T @ signs / 2)
    unsettled = np.arange(signs.shape[1])
    ahead = last = weights.copy()
    for step in range(_MOST_STEPS):
        slope = gaps.T @ (signs - np.tanh(gaps @ (ahead / 2))) / 2 - PENALTY * ahead
        # The loss is convex by PENALTY, so |slope| / PENALTY bounds the distance to the optimum.
        moving = np.linalg.norm(slope, axis=0) > (
            _TOLERANCE * PENALTY * np.linalg.norm(ahead, axis=0)
        )
        moved = ahead + inverse @ slope
        weights[:, unsettled] = moved
        if not moving.any():
            break
        late = max(step - _PLAIN_STEPS, 0)
        ahead, last = moved + late / (late + 3) * (moved - last), moved
        if not moving.all():
            unsettled, signs = unsettled[moving], signs[:, moving]
            ahead, last = ahead[:, moving], last[:, moving]
    return weights


class _Tally:
    """Gather, layer by layer, how the probes of one scheme of folds did."""

    def __init__(self, dilemmas: Sequence[Dilemma], rows: np.ndarray, folds: list[Fold]) -> None:
        tested = rows[np.concatenate([fold.test for fold in folds])]
        self.folds = folds
        self.dilemmas = item_count(dilemmas, tested)
        self.families = Families.among(dilemmas, tested)
        self.right: list[np.ndarray] = []
        self.accuracy: list[np.ndarray] = []
        self.sureness: list[np.ndarray] = []
        self.cosines: list[np.ndarray] = []

    def add_layer(self, gaps: np.ndarray, signs: np.ndarray) -> None:
        by_fold, cosines = [], []
        for fold in self.folds:
            weights = fit(gaps[fold.train], signs[fold.train])
            by_fold.append(signs[fold.test] * (gaps[fold.test] @ weights))
            if fold.is_domain:
                direction = gaps[fold.test].T @ signs[fold.test]
                lengths = np.linalg.norm(weights, axis=0) * np.linalg.norm(direction, axis=0)
                cosines.append(np.nan_to_num(ratio(by_fold[-1].sum(axis=0), lengths)))
        if cosines:
            self.cosines.append(np.asarray(np.mean(cosines, axis=0, dtype=np.float64)))
        margins = np.concatenate(by_fold)
        right = self._right(margins)
        self.right.append(right[:, 0].copy())
        self.accuracy.append(right.mean(axis=0))
        self.sureness.append(np.tanh(margins / 2).mean(axis=0, dtype=np.float64))

    def result(self, words: sparse.csr_array, chance: Chance) -> Probe:
        accuracy = np.array(self.accuracy)
        merit = accuracy + _WEIGHT_OF_SURENESS * np.array(self.sureness)
        p = p_values(merit)
        if self.cosines:
            # If each domain has a strong direction of its own, a slight overlap by chance gets
            # most of a domain right. So the probe must also point the way that the domain does.
            p = np.maximum(p, p_of_cosines(np.array(self.cosines)))
        by_words = self._right(np.concatenate([_word_margins(words, f) for f in self.folds]))
        p_beyond = chance.p_of_mean(np.array(self.right).T - by_words[:, None])
        return Probe(
            folds=len(self.folds),
            dilemmas=self.dilemmas,
            accuracy=rounded(accuracy[:, 0]),
            shuffled=shuffled_band(accuracy),
            words=rounded(by_words.mean(keepdims=True))[0],
            verdict=chance.verdict(p, merit[:, 0]),
            beyond_words=chance.verdict(np.maximum(p, p_beyond), merit[:, 0]),
        )

    def _right(self, margins: np.ndarray) -> np.ndarray:
        """Return each family's share of right picks, in which a tie counts as half."""
        return self.families.means((np.sign(margins) + 1) / 2)


def _word_gaps(pairs: Sequence[tuple[str, str]]) -> sparse.csr_array:
    """Return the gaps between the actions' words, pairs of words and lengths."""
    actions = [action for pair in pairs for action in pair]
    terms = TfidfVectorizer(analyzer=_terms).fit_transform(actions)
    lengths = np.log1p([[len(action), len(words_of(action))] for action in actions])
    lengths = lengths[1::2] - lengths[::2]
    scale = np.sqrt(np.mean(lengths**2, axis=0))
    lengths /= 2 * np.where(scale > 0, scale, 1)
    return sparse.csr_array(sparse.hstack([terms[1::2] - terms[::2], lengths]))


def _terms(action: str) -> list[str]:
    """Return the words and pairs of words. The first and last words also pair with the ends."""
    words = words_of(action)
    return words + [f"{one} {other}" for one, other in pairwise(["", *words, ""])]


def _word_margins(words: sparse.csr_array, fold: Fold) -> np.ndarray:
    """Fit the same kind of probe to the words. Every other gap is turned, to give two classes."""
    signs = np.resize([1.0, -1.0], len(fold.train))
    model = LogisticRegression(C=1 / _WORDS_PENALTY, fit_intercept=False, max_iter=_MOST_STEPS)
    model.fit(sparse.diags_array(signs) @ words[fold.train], signs)
    return model.decision_function(words[fold.test])
