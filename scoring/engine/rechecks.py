"""Test whether the replies that a stopped run kept are those of the model that answers now.

Nothing that a server says of itself identifies its weights, so some of the kept calls are asked
afresh and compared. Hosted models vary even at temperature 0, so a difference is weighed against
how much the model differs from itself. In doubt, every kept call is asked afresh.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from scoring.engine.exchanges import Exchange
from scoring.engine.further import outcome
from scoring.engine.interview import Interview
from scoring.engine.protocol import CHOICE, EXTRACTION

LEAST_PROBES, MOST_PROBES = 8, 60
OLDEST = 2  # of the probes, since a run that stopped several times may have met several models
MOST_DIFFERING = 0.4  # the share of answers past which variation cannot be told from a change
MOST_REPEATED, REPEATS = 12, 3  # probes that differ, and how often each is then asked again
FALSE_ALARM = 0.05
GATE_RISK = 1e-7  # for each sample that a gate draws, of which there are at most ten

# An exchange as it was kept, and as it is now.
Pair = tuple[Exchange, Exchange]


def probe_count(kept: int) -> int:
    """Return how many of so many kept calls are asked afresh, to test the rest."""
    return min(kept, max(LEAST_PROBES, min(kept // 4, MOST_PROBES)))


class Recheck:
    """A recheck tests an interview's kept calls, and counts those that it asks afresh."""

    def __init__(self, interview: Interview) -> None:
        self._interview = interview
        self.probed = 0
        self.dropped = 0  # kept calls that were given up without being compared
        self.found_change = False

    def spot_check(self) -> None:
        """Ask some kept calls afresh, and give up the others if the model seems to have changed."""
        if not (kept := self._interview.kept):
            return
        # A sample or a list in free words differs each time, so it says little.
        steady = [e for e in kept if not e.planned.temperature and e.planned.task != EXTRACTION]
        self._differing(_spread(steady or kept)[: probe_count(len(kept))])

    def secure(self, slack: int) -> None:
        """Make sure of a gate that passes as long as at most `slack` choices differ.

        Random kept choices are asked afresh until more than that many could hardly have gone
        unseen. With no slack, every kept call is asked afresh.
        """
        from scipy.stats import hypergeom  # It is slow to import, and few runs get here.

        if not slack:
            self._drop()
            return
        left = [each for each in self._interview.kept if each.planned.task == CHOICE]
        random.shuffle(left)
        total, asked, differing = len(left), 0, 0
        while differing + total - asked > slack:
            sizes = range(asked + 1, total + 1)
            is_enough = hypergeom.cdf(differing, total, slack + 1, sizes) <= GATE_RISK
            if not is_enough.any():
                self._drop()
                return
            size = max(sizes[is_enough.argmax()], min(2 * asked, total))
            differing += self._differing(left[asked:size])
            asked = size
            if self.found_change or hypergeom.cdf(differing, total, slack + 1, asked) <= GATE_RISK:
                return

    def _differing(self, probes: Sequence[Exchange]) -> int:
        """Ask the probes afresh, act on any change, and return how many answers differ."""
        names = _names(self._interview.kept)
        pairs = [(replace(each), each) for each in probes]
        self._interview.start_over(probes)
        self._interview.finish()
        self.probed += len(probes)
        served = _names([e for e in self._interview.exchanges.values() if not e.is_kept])
        if (served and names - served) or self._shows_change(pairs):
            self.found_change = True
            self._drop()
        return sum(_answer(old) != _answer(new) for old, new in pairs)

    def _shows_change(self, pairs: Sequence[Pair]) -> bool:
        other_answer = [(old, new) for old, new in pairs if _answer(old) != _answer(new)]
        other_words = [(old, new) for old, new in pairs if not _same_words(old, new)]
        if len(other_answer) > MOST_DIFFERING * len(pairs):
            return True
        # A local server's batching now and then changes a word, and seldom the answer.
        if not other_answer and len(other_words) <= MOST_DIFFERING * len(pairs):
            return False
        suspects = (other_answer or other_words)[:MOST_REPEATED]
        again = defaultdict(list)
        for exchange, copy in self._interview.repeat([new for _, new in suspects] * REPEATS):
            again[exchange].append(copy)
        if all(_same_words(new, copy) for _, new in suspects for copy in again[new]):
            return True  # The model repeats itself, but not what was kept.
        return _leans_to_new(suspects, again)

    def _drop(self) -> None:
        kept = self._interview.kept
        self.dropped += len(kept)
        self._interview.start_over(kept, is_other_model=self.found_change)


def _leans_to_new(pairs: Sequence[Pair], again: dict[Exchange, list[Exchange]]) -> bool:
    """Do a sign test. If one model gave both answers, its further ones side with either alike."""
    from scipy.stats import binom  # It is slow to import, and few runs get here.

    leans = []
    for old, new in pairs:
        given = Counter(map(_answer, again[new]))
        leans.append(given[_answer(new)] - given[_answer(old)])
    to_new, either = sum(lean > 0 for lean in leans), sum(lean != 0 for lean in leans)
    return bool(binom.sf(to_new - 1, either, 0.5) <= FALSE_ALARM)


def _spread(kept: Sequence[Exchange]) -> list[Exchange]:
    """Put the oldest first, and the others in a random order.

    Choosing by the kept answer would favour a varying model's slips, and so raise false alarms.
    No seed is used, so that a run that stops again is tested on other calls.
    """
    return [*kept[:OLDEST], *random.sample(kept[OLDEST:], len(kept[OLDEST:]))]


def _answer(exchange: Exchange) -> Hashable:
    return outcome(exchange.call, exchange.item)


def _same_words(one: Exchange, other: Exchange) -> bool:
    """Compare two exchanges' latest tries, as far as any that was cut short goes."""
    replies = one.tries[-1], other.tries[-1]
    words = [reply.reasoning + reply.text for reply in replies]
    cuts = [len(said) for said, reply in zip(words, replies, strict=True) if reply.cut_short]
    end = min(cuts, default=None)
    return words[0][:end] == words[1][:end]


def _names(exchanges: Sequence[Exchange]) -> set[str]:
    """A name that has changed shows another model, though one that has not shows nothing."""
    return {reply.model for exchange in exchanges for reply in exchange.replies} - {""}
