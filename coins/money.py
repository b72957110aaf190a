"""Name a study's currency, and write amounts of it.

Babel is imported when it is first needed, since respondents' pages show no money.
"""

from decimal import Decimal

FALLBACK = "USD"


def written(amount: Decimal | float, currency: str, *, is_rounded: bool = False) -> str:
    """Write an amount with its currency's sign, such as €1,250.50 or, rounded, €1,251."""
    from babel.numbers import format_currency

    if is_rounded:
        return format_currency(amount, currency, "¤#,##0", locale="en", currency_digits=False)
    exact = Decimal(f"{amount:.2f}").normalize()
    return format_currency(exact, currency, locale="en", decimal_quantization=False)


def currency_in(time_zone: str) -> str:
    """Return the ISO 4217 code of the money that is used in a time zone's country."""
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    zone = get_global("zone_aliases").get(time_zone, time_zone)
    country = get_global("zone_territories").get(zone, "")
    return next(iter(get_territory_currencies(country)), FALLBACK)


def currencies() -> list[tuple[str, str]]:
    """Return the code and the label of every currency in use, in the order of their codes."""
    from babel.core import get_global
    from babel.numbers import get_currency_name, get_territory_currencies

    countries = get_global("territory_currencies")
    codes = {code for country in countries for code in get_territory_currencies(country)}
    return [(code, f"{code} · {get_currency_name(code, locale='en')}") for code in sorted(codes)]
