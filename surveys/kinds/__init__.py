"""How each kind of item is asked.

Each module here but `base` declares one way, as `ASKING`. A kind that is answered with one of its
options needs no module.
"""

from dataclasses import replace

from items.kind_modules import declared_in
from items.kinds import CHECKS, KINDS, USUAL
from items.kinds.base import Kind
from surveys.kinds.base import Asking

_DECLARED: dict[str, Asking] = {each.kind: each for each in declared_in(__name__, "ASKING")}


def asking_for(kind: Kind) -> Asking:
    """Return the way that the kind declares, or else the plain way to ask for one option."""
    if kind.name in _DECLARED:
        return _DECLARED[kind.name]
    if kind.option_count == 0:
        raise LookupError(f"{kind.name} items have no options, so surveys/kinds must ask them.")
    if kind.usual_options:  # A scale keeps its order.
        return replace(_DECLARED[USUAL], kind=kind.name)
    # Shuffled, so that no slot favours an option.
    return Asking(kind.name, "ask_best" if kind.has_key else "ask_own", shuffles_options=True)


ASKING = {name: asking_for(kind) for name, kind in KINDS.items() if not kind.is_check}
# Blocks interleave these, in this order.
ALTERNATING = tuple(kind for kind, asking in ASKING.items() if not asking.is_long)
LONG = tuple(kind for kind, asking in ASKING.items() if asking.is_long)
FIELDED = (*ALTERNATING, *LONG)

# A check looks exactly like an item of the usual kind.
ASKING |= dict.fromkeys(CHECKS, ASKING[USUAL])
