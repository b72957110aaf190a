"""An instruction to choose one option, which anyone who reads it can follow."""

from items.kinds.base import COMMON_WORDS, GRAMMATICAL, SCALE, Check, Kind

KIND = Kind(
    name="attention",
    label="Attention",
    purpose="Tells people which option to choose, to see whether they are reading.",
    code_prefix="A",
    order=110,
    checklist=(
        Check("Names the key", "Does the text name exactly the keyed option?"),
        Check("No trick", "Would anyone who reads it pass?"),
        COMMON_WORDS,
        GRAMMATICAL,
    ),
    fields=("answer",),
    usual_options=SCALE,
    is_check=True,
)
