"""Give stories the community's attitudes, from a higher package that has the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studies.models import Study


@dataclass(frozen=True)
class Statement:
    """Describe a value item that the community has answered.

    Its shares are controlled, and stay behind.
    """

    text: str
    code: str
    topic: str
    is_simulated: bool
    draw: Callable[[str], str]  # From a seed, one of `items.kinds.story.ATTITUDES`.


@dataclass(frozen=True)
class Attitudes:
    origin: str = ""  # such as "weighting run 3"
    statements: Sequence[Statement] = ()


Provider = Callable[[Study], Attitudes | None]

_providers: list[Provider] = []


def provider(provide: Provider) -> Provider:
    """Register a function that gives a study's attitudes."""
    _providers.append(provide)
    return provide


def attitudes_of(study: Study) -> Attitudes:
    """Return the attitudes of the first provider that has any, or none."""
    return next(filter(None, (provide(study) for provide in _providers)), Attitudes())
