"""Round counts of people, and hide those that are too small to show."""

from collections.abc import Mapping

BATCH = 10

# A rounded count by level, or None where it is hidden.
Cells = dict[str, int | None]


def rounded(count: int) -> int:
    """Round a count to the nearest ten."""
    return (count + BATCH // 2) // BATCH * BATCH


def shown(count: int) -> int | None:
    """Return a count rounded to tens, or None if it is under ten."""
    return rounded(count) if count >= BATCH else None


def publish(counts: Mapping[str, int], total: int) -> Cells:
    """Return one stratum's counts in a form that is safe beside the exact `total`.

    Subtraction gives the hidden levels together with those who declined, who are never shown. If
    that rest is under ten, the smallest other level joins it. Nothing tells which is which.
    """
    visible = {label: count for label, count in counts.items() if count >= BATCH}
    if visible and len(visible) < len(counts) and total - sum(visible.values()) < BATCH:
        del visible[min(visible, key=visible.__getitem__)]
    return {label: rounded(count) if label in visible else None for label, count in counts.items()}


def under_ten(counts: Mapping[str, int], total: int) -> list[str]:
    """Return the hidden levels that may be named as having under ten people.

    Naming them tells which level was hidden only to cover them. That one holds ten people or more,
    and no more than any shown level. Near either limit, counts would follow, so none is named.
    Whether to name them depends on shown figures alone.
    """
    visible = [cell for cell in publish(counts, total).values() if cell]
    most = [cell + BATCH // 2 - 1 for cell in visible]
    is_near_ten = total - sum(visible) < 2 * BATCH
    is_near_next = bool(most) and 0 <= total - sum(most) - min(most) < BATCH
    if is_near_ten or is_near_next:
        return []
    return [label for label, count in counts.items() if count < BATCH]
