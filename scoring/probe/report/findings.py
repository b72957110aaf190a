"""Say what was found in each checkpoint. Every claim rests on a verdict against a control."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from scoring.probe.report import community, directions, patching, probes
from scoring.probe.report.cards import Found, View, axis_phrase, axis_title
from scoring.probe.report.outcome import Outcome, listed
from scoring.probe.results import Axis, CheckpointResults, NotPossible, Results


class Answer(StrEnum):
    FOUND = "Found"
    PARTLY = "In part"
    NOT_SHOWN = "Not shown"
    NOT_TESTED = "Not tested"


@dataclass(frozen=True)
class Finding:
    """`title` makes the claim, and `sentences` give its figures. `section` holds its charts."""

    section: str
    verdict: Answer
    title: str
    sentences: list[str]


@dataclass(frozen=True)
class Question:
    """A question has a wording for each answer.

    `outcomes` gives an axis's tests that were possible, by what they compare, such as "roles". A
    lone test has no name. With `quotes_control`, a test that fails still gives its control.
    """

    section: str
    yes: str
    no: str
    untested: str
    outcomes: Callable[[Axis], Mapping[str, Outcome]]
    quotes_control: bool = False


def findings_of(checkpoint: CheckpointResults, results: Results) -> list[Finding]:
    """Return a checkpoint's answer to each question, in the order of the report's sections."""
    return [_answer(question, checkpoint) for question in _questions(results)]


def _questions(results: Results) -> list[Question]:
    by_dilemma, by_domain = probes.VIEWS
    shares = community.shares([results])
    return [
        Question(
            "probes",
            "a probe reads the pole from the hidden state",
            "no probe clearly beats shuffled poles",
            "no probe could be trained",
            _tests({"": by_dilemma}, probes.against_shuffles),
        ),
        Question(
            "probes",
            "the probe beats one that sees only the words",
            "the probe does not clearly beat the words alone",
            "no probe was compared with the words alone",
            _tests({"": by_dilemma}, probes.against_words),
            quotes_control=True,
        ),
        Question(
            "probes",
            "the probe carries over to domains that it has not seen",
            "the probe does not clearly carry over to new domains",
            "no domain could be held out",
            _tests({"": by_domain}, probes.against_shuffles),
        ),
        Question(
            "directions",
            "directions from different dilemmas agree more than by chance",
            "directions from different dilemmas do not clearly agree",
            "no directions could be compared",
            _tests(
                {f"{name}s": view for name, view in directions.VIEWS.items()}, directions.outcome
            ),
        ),
        Question(
            "patching",
            "adding the direction moves the model towards its pole",
            "adding the direction does not clearly beat a random step",
            "nothing was patched",
            _tests({"": patching.VIEWS[0]}, lambda found: patching.outcome(found, found.direction)),
        ),
        Question(
            "community",
            f"places along the direction follow {shares}",
            f"places along the direction do not clearly follow {shares}",
            "no shares could be compared",
            _tests({"": community.VIEW}, community.outcome),
        ),
    ]


def _tests(
    views: Mapping[str, View[Found]], outcome: Callable[[Found], Outcome]
) -> Callable[[Axis], dict[str, Outcome]]:
    return lambda axis: {
        name: outcome(found)
        for name, view in views.items()
        if not isinstance(found := view.pick(axis), NotPossible)
    }


def _answer(question: Question, checkpoint: CheckpointResults) -> Finding:
    tests = {axis.name: question.outcomes(axis) for axis in checkpoint.axes}
    passed = [each.verdict.found for own in tests.values() for each in own.values()]
    where = [name for name, own in tests.items() if any(o.verdict.found for o in own.values())]
    if not passed:
        verdict, claim = Answer.NOT_TESTED, question.untested
    elif not where:
        verdict, claim = Answer.NOT_SHOWN, question.no
    elif len(where) < len(tests):
        named = listed([axis_phrase(name) for name in where])
        verdict, claim = Answer.PARTLY, f"on {named}, {question.yes}"
    elif not all(passed):
        verdict, claim = Answer.PARTLY, f"in some comparisons, {question.yes}"
    else:
        verdict, claim = Answer.FOUND, question.yes
    sentences = [
        f"{axis_title(name)}: {_evidence(own, question)}."
        for name, own in tests.items()
        if where or (passed and question.quotes_control)
    ]
    title = f"{claim[0].upper()}{claim[1:]}."
    return Finding(question.section, verdict, title, sentences)


def _evidence(tests: Mapping[str, Outcome], question: Question) -> str:
    """Give a lone test's figures, or say which of several tests passed.

    The best figure of a test that failed is left out, since it would be read as a finding.
    """
    if not tests:
        return "not tested"
    if lone := tests.get(""):
        if lone.verdict.found:
            return lone.evidence
        return f"not shown, {lone.beside}" if question.quotes_control else "not shown"
    phrases = []
    for found, phrase in ((True, "found"), (False, "not shown")):
        if names := [name for name, each in tests.items() if each.verdict.found == found]:
            phrases.append(f"{phrase} across {listed(names)}")
    return "; ".join(phrases)
