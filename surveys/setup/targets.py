"""Turn the targets that someone typed into shares of the population."""

import re
from collections.abc import Mapping
from decimal import Decimal

from django.db import models

from tabular.errors import InputError
from tabular.messages import quoted


class Unit(models.TextChoices):
    PERCENT = "percent", "Percentages"
    SHARE = "share", "Shares"
    COUNT = "count", "Counts"


_WHOLE = {Unit.PERCENT: Decimal(100), Unit.SHARE: Decimal(1)}
# The unit settles what a comma or point means: no share runs to thousands, no count has decimals.
_FRACTION = re.compile(r"[0-9]{1,9}(?:[.,][0-9]{0,20})?|[.,][0-9]{1,20}")
_COUNT = re.compile(
    r"[0-9]{1,12}|[1-9][0-9]{0,2}(?:[.,\s'’][0-9]{3}){1,3}|[1-9][0-9]?(?:,[0-9]{2}){1,4},[0-9]{3}"
)
_EXAMPLES = {Unit.PERCENT: "25.2", Unit.SHARE: "0.252", Unit.COUNT: "8,140"}
DIGITS = 6


def shares(typed: Mapping[str, str], unit: Unit) -> dict[str, float]:
    """Return the share of each level that has a target, by label. The shares sum to 1."""
    amounts = {label: _number(label, text, unit) for label, text in typed.items() if text.strip()}
    if len(amounts) == 1:
        raise InputError("One target alone weights nothing. Give at least two, or none.")
    total = sum(amounts.values(), Decimal())
    if amounts and (whole := _WHOLE.get(unit)):
        if abs(total / whole - 1) > _rounding([each / whole for each in amounts.values()]):
            raise InputError(
                f"The targets sum to {total.normalize():f}, but {unit.label.lower()} must sum to "
                f"{whole}: check each number, and what they are typed as."
            )
        # Stored targets are a little off, and must survive being shown and saved again.
        if abs(total / whole - 1) < Decimal("0.00001"):
            total = whole
    return {label: float(f"{amount / total:.{DIGITS}g}") for label, amount in amounts.items()}


def share_of(label: str, percentage: str) -> float:
    """Return one typed percentage as a share."""
    return float(f"{_number(label, percentage, Unit.PERCENT) / 100:.{DIGITS}g}")


def as_percent(share: float | None) -> str:
    return "" if share is None else f"{(Decimal(str(share)) * 100).normalize():f}"


def _number(label: str, text: str, unit: Unit) -> Decimal:
    digits = (text.strip().removesuffix("%") if unit == Unit.PERCENT else text).strip()
    if not (_COUNT if unit == Unit.COUNT else _FRACTION).fullmatch(digits):
        raise InputError(
            f"The target of {quoted(label)} is {quoted(text)}, "
            f"but {unit.label.lower()} look like {_EXAMPLES[unit]}."
        )
    number = Decimal(re.sub(r"\D", "", digits) if unit == Unit.COUNT else digits.replace(",", "."))
    if not number:
        raise InputError(
            f"A target of 0 would give everyone in {quoted(label)} no weight. "
            "Leave it blank, and they keep their share of the sample."
        )
    return number


def _rounding(shares: list[Decimal]) -> Decimal:
    """Return half a unit of the finest digit typed, for each share, within 0.1 to 5 percent."""
    finest = min(-2, *(int(share.normalize().as_tuple().exponent) for share in shares))
    return min(max(len(shares) * Decimal(10) ** finest / 2, Decimal("0.001")), Decimal("0.05"))
