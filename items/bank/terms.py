"""An item is found by terms: its words, and the facts that change only with its wording."""

from studies.words import LONGEST_TERM


def fact_terms(**facts: object) -> list[str]:
    """Return a term for each fact that is not blank or false, such as an item's kind.

    No word has an underscore, so no search can match a fact by accident. Values are written in
    hexadecimal, since a model's name may hold spaces and quotation marks.
    """
    return [
        f"_{name}_{str(value)[:LONGEST_TERM].encode().hex()}"
        for name, value in facts.items()
        if value
    ]
