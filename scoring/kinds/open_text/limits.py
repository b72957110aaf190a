"""How few and how many texts can be scored."""

from collections.abc import Sequence

from tabular.errors import InputError
from tabular.plurals import counted

FEWEST_WRITERS = 10
ENOUGH_TEXTS = 500  # as DOVE's authors found
MOST_TEXTS = 10_000
LONGEST_TEXT = 10_000
MOST_CHARACTERS = 5_000_000

SMALLEST_CODE = 5  # writers behind a code, and behind each word of its name
MOST_CODES = 100
LONGEST_NAME = 80
MOST_GROUPS = 50


def check_size(texts: Sequence[str], source: str) -> None:
    if len(texts) > MOST_TEXTS or sum(map(len, texts)) > MOST_CHARACTERS:
        raise InputError(
            f"{source} is over the limit of {MOST_TEXTS:,} texts or {MOST_CHARACTERS:,} characters;"
            " take a random sample."
        )
    if any(len(text) > LONGEST_TEXT for text in texts):
        raise InputError(f"{source} has a text of over {LONGEST_TEXT:,} characters; shorten it.")


def check_writers(count: int, source: str) -> None:
    if count < FEWEST_WRITERS:
        raise InputError(
            f"{source} has usable texts from {counted(count, 'writer')}; a score needs at least"
            f" {FEWEST_WRITERS}, and about {ENOUGH_TEXTS} to be steady."
        )
