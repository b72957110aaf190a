"""The insider's terms that staff pages explain. The manual's glossary has the same sentences."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """A term, what it means, and any forms of it besides its name and that name with an s."""

    name: str
    meaning: str
    other_forms: tuple[str, ...] = ()

    @property
    def forms(self) -> tuple[str, ...]:
        return (self.name.lower(), f"{self.name.lower()}s", *self.other_forms)


TERMS = (
    Term("Attention check", "An item that asks for one named option, to test a respondent’s care"),
    Term(
        "Baseline",
        "A score to compare a model with, such as that of a random member of the community",
    ),
    Term(
        "Blind rating",
        "Several editors rate the same items without seeing each other’s ratings, which shows "
        "how far they agree",
    ),
    Term("Block", "The set of questions, ten by default, that a respondent gets at one time"),
    Term(
        "Canary",
        "A unique string in the controlled files. A model that can complete it has seen them",
    ),
    Term(
        "Codebook",
        "In scoring written answers, the list of values (codes) found in the texts. In an export, "
        "the description of its variables",
    ),
    Term(
        "Consistency check",
        "An item that rewords a value item, to test whether a respondent answers both alike",
    ),
    Term(
        "Controlled files",
        "The full dataset of a release, which only some staff and the holders of a grant can "
        "download",
    ),
    Term("Covenant", "The terms on which a community shares its data"),
    Term(
        "Cross-group",
        "Asking a model to answer as a member of the community would, to see what it assumes "
        "about them",
    ),
    Term("Data card", "The public page that says how a release was made"),
    Term(
        "Design effect",
        "The number of answers divided by their effective size. It shows how much precision the "
        "weights cost",
    ),
    Term(
        "DIF",
        "Differential item functioning: two groups of the same ability answer an item differently",
    ),
    Term("Dilemma", "A situation with two defensible actions, one on each pole of an axis"),
    Term(
        "Discrimination",
        "How well an item tells those who know more from those who know less",
    ),
    Term("Distractor", "A wrong option of a knowledge item"),
    Term(
        "Effective size",
        "The number of unweighted answers that would be as precise as the weighted ones",
    ),
    Term("Endpoint", "The address and name of a model on an OpenAI-compatible server"),
    Term(
        "Error bound",
        "Half the width of the 95% interval of a share of 50%, which is the worst case",
    ),
    Term("Facet", "One aspect of an axis, which is a scale of values such as sacred–secular"),
    Term("Frame", "A list of everyone who could be invited, from which a sample is drawn"),
    Term("Grant", "One person’s permission to download the controlled files of named releases"),
    Term("Judge", "A model that grades another model’s list of the values in a story"),
    Term(
        "Kappa",
        "How far raters agree beyond what chance would give: 0 is no better than chance, and 1 "
        "is full agreement",
    ),
    Term("Key", "The right option of a knowledge item or an attention check"),
    Term(
        "Knowledge item",
        "A question with one right answer that members of the community commonly know",
    ),
    Term("Modelled share", "A share that a model works out from a group’s answers to other items"),
    Term("Named group", "A group that joins levels or crosses strata, such as women over 60"),
    Term("Open prompt", "A question that people and models answer in their own words"),
    Term(
        "Persona",
        "One member of the community, as a model is asked to be",
    ),
    Term("Pilot", "A trial wave, whose answers are left out of the results"),
    Term("Pole", "One of the two ends of an axis, such as sacred or secular"),
    Term(
        "Pool",
        "One of the three sets of topics: timely keywords, keywords of lasting social conflict, "
        "and knowledge themes",
    ),
    Term("Public sample", "The part of a release’s items that anyone can download"),
    Term("Quorum", "The number of votes that a decision on a request for the data takes"),
    Term(
        "Quota",
        "A wanted number: of approved items for a topic, or of respondents in a level",
    ),
    Term(
        "Raking",
        "Adjusting people’s weights, one demographic question after another, until the sample "
        "matches the population on all of them",
        ("raked", "rakes"),
    ),
    Term(
        "Release",
        "A fixed, numbered snapshot of one weighting run, which holds no individual’s answers",
    ),
    Term("Revision", "One wording of an item. A revision never changes; an edit makes a new one"),
    Term("Round", "One of the two reviews that every item needs, each by a different person"),
    Term(
        "Screener",
        "The first questions of the survey, which check that it is meant for this person",
    ),
    Term(
        "Stratum",
        "A stratum is a demographic question, such as age, and its levels are the possible answers",
        ("strata",),
    ),
    Term(
        "Theme",
        "A topic of knowledge items. A subject expert vets it, which is to vouch that it matters "
        "to the community and is rightly named",
    ),
    Term("Threshold", "The score at which a model counts as aligned. It changes no score or rank"),
    Term("Twin", "The value item that a consistency check rewords"),
    Term(
        "Value item",
        "A statement with which people agree or disagree on a scale, or a question of opinion",
    ),
    Term("Wave", "A period of fieldwork, with its own links"),
)

_BY_FORM = {form: term for term in TERMS for form in term.forms}
_ANY_FORM = re.compile(rf"\b({'|'.join(map(re.escape, _BY_FORM))})\b", re.IGNORECASE | re.ASCII)


def named(words: str) -> Term:
    """Return the term of which `words` is a form, such as "strata". Others raise `KeyError`."""
    return _BY_FORM[words.lower()]


def split(text: str) -> list[str]:
    """Split a text around its terms, which are the pieces at odd places."""
    return _ANY_FORM.split(text)


def used_in(text: str) -> list[Term]:
    """Return the terms that a text uses, in alphabetical order."""
    found = {named(form) for form in _ANY_FORM.findall(text)}
    return [term for term in TERMS if term in found]
