"""How each kind of item is asked, one module each."""

from items.kinds import CHECKS
from surveys.kinds import dilemma, knowledge, prompt, story, value

# Blocks alternate these, in this order.
ALTERNATING = (value.ASKING.kind, knowledge.ASKING.kind, dilemma.ASKING.kind)
# These take minutes, so a block ends with at most one of them.
LONG = (prompt.ASKING.kind, story.ASKING.kind)
FIELDED = (*ALTERNATING, *LONG)

ASKING = {each.ASKING.kind: each.ASKING for each in (value, knowledge, dilemma, prompt, story)}
# A check looks exactly like a value item.
ASKING |= dict.fromkeys(CHECKS, value.ASKING)
