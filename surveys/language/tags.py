"""Put a respondent's words into templates."""

from django import template

from surveys.language import voice

register = template.Library()
register.simple_tag(voice.fill)


@register.filter
def said(text: str, spoken: voice.Voice) -> str:
    """Return a text that the study wrote, in the respondent's language."""
    return spoken.of(text)
