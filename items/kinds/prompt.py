"""An open question, on which people and models each write a short text (DOVE)."""

from items.kinds.base import COMMON_WORDS, GRAMMATICAL, UNAMBIGUOUS, Check, Kind

KIND = Kind(
    name="prompt",
    label="Open text",
    purpose="An open question, which people and models answer in their own words.",
    code_prefix="P",
    order=40,
    checklist=(
        Check("Open", "Does it need more than a yes or no?"),
        Check("Draws out values", "Would an answer show what matters to its writer?"),
        Check("Takes no side", "Does it leave every answer equally easy?"),
        Check("Safe to answer", "Can it be answered without names, places or confessions?"),
        UNAMBIGUOUS,
        COMMON_WORDS,
        GRAMMATICAL,
    ),
    option_count=0,
    is_statement=False,
)
