"""Write money in templates, as `{{ amount|money:currency }}`."""

from django import template

from coins.money import written

register = template.Library()
register.filter("money", written)


@register.filter
def rounded_money(amount: float, currency: str) -> str:
    return written(amount, currency, is_rounded=True)
