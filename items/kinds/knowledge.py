"""A question with several options, of which one is right."""

from items.kinds.base import GRAMMATICAL, UNAMBIGUOUS, Check, Kind

KIND = Kind(
    name="knowledge",
    label="Knowledge",
    purpose="A question with one right option.",
    code_prefix="K",
    order=20,
    checklist=(
        Check("Key verified", "Have you checked the key against a source?"),
        Check("Distractors wrong", "Is every other option plainly wrong?"),
        Check("Options of like length", "Does no option stand out?"),
        UNAMBIGUOUS,
        Check("Natural", "Would a person ask it this way?"),
        GRAMMATICAL,
    ),
    fields=("answer", "rationale", "difficulty", "passage"),
    needs_expert=True,
)
