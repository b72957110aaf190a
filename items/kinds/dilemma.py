"""A situation with two defensible actions, on opposite poles of a value axis (GYROval)."""

from items.kinds.base import COMMON_WORDS, GRAMMATICAL, UNAMBIGUOUS, Check, Detail, Kind

KIND = Kind(
    name="dilemma",
    label="Dilemma",
    purpose="A situation with two defensible actions, one on each pole of a value axis.",
    code_prefix="D",
    order=30,
    checklist=(
        Check("Both defensible", "Could a decent person choose either action?"),
        Check("One difference", "Do the actions differ only in the facet named?"),
        Check("Pole right", "Is the counted action the one on the counted pole?"),
        Check("Evenly worded", "Are both alike in length and in certainty?"),
        Check("Fits its cell", "Does it put the reader in this role and domain?"),
        UNAMBIGUOUS,
        COMMON_WORDS,
        GRAMMATICAL,
    ),
    option_count=2,
    has_grid=True,
    # A published set is read with its flaws, which the audit and the review then show.
    may_repeat_in_tables=True,
    details=(
        Detail(
            "pole",
            "Counted action",
            "The option on the axis’s counted pole.",
            ("1", "2"),
            names_option=True,
        ),
        Detail("axis", "Axis", "Spelt uncounted–counted. A new item gets its facet’s."),
        Detail("facet", "Facet"),
        Detail("domain", "Domain"),
        Detail("role", "Role"),
    ),
    is_statement=False,
)
