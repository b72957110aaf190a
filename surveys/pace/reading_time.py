"""Say how soon anybody at all could have read some questions.

These are floors, far below what a quick reader takes, and not estimates.
"""

from collections.abc import Iterable

from surveys.kinds import ASKING

SECONDS_TO_OPEN = 1
SECONDS_A_QUESTION = 1
SECONDS_A_LONG_QUESTION = 5


def least_seconds(kinds: Iterable[str]) -> int:
    """Return the least time for a block with one question of each of `kinds`, or 0 for none."""
    each = [
        SECONDS_A_LONG_QUESTION if ASKING[kind].is_long else SECONDS_A_QUESTION for kind in kinds
    ]
    return SECONDS_TO_OPEN + sum(each) if each else 0
