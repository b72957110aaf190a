"""Say whether a consistency check and its twin can be compared.

Two answers are compared by their places among the options, so each place must mean the same in
both. Review, the survey and the quality flags all ask here.
"""

from items.numbered_scales import point_of
from items.scale_words import poles_of
from items.scales import HasOptions, option_scale
from tabular.label_match import fold


def scale_mismatch(check: HasOptions, twin: HasOptions) -> str:
    """Return why answers to a check cannot be compared with those to its twin, or "" if they can.

    Other labels than the twin's will do only where both sets name the same sides in each place.
    """
    own_scale, twin_scale = option_scale(check), option_scale(twin)
    if not twin_scale.is_ordered:
        return "Its twin’s options have no order, so two answers cannot be on opposite sides."
    own, twins = list(map(fold, check.options)), list(map(fold, twin.options))
    if own == twins:
        return ""
    if len(own) != len(twins):
        return f"It has {len(own)} options, and its twin has {len(twins)}."
    is_moved = any(label in twins and twins[place] != label for place, label in enumerate(own))
    if is_moved or (own_scale.is_ordered and own_scale.sides != twin_scale.sides):
        return "Its options run against its twin’s, so equal answers would look inconsistent."
    if not (_names_its_ends(check) and _names_its_ends(twin)):
        return "Its options are not its twin’s, and their labels do not tell which way they run."
    return ""


def _names_its_ends(item: HasOptions) -> bool:
    points = option_scale(item).points
    ends = [item.options[place] for place in (*points[:1], *points[-1:])]
    return bool(ends and (poles_of(ends) or poles_of([point_of(end)[1] for end in ends])))
