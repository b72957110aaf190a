"""Explain terms on staff pages, and say what comes after a page's stage."""

import re
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import slugify

from studies import terms
from studies.home import stages

register = template.Library()

# Whatever a page holds besides the words that it shows: tags, choices, typed text and explanations.
_NOT_SHOWN = re.compile(
    r"<(select|textarea|script|template)\b.*?</\1>|<span popover.*?</span>|<[^>]*>", re.S
)


@register.simple_tag(takes_context=True)
def term(context: template.Context, words: str) -> str:
    """Write a term as a button that opens its meaning, unless the page has already done so.

    The browser opens the explanation by itself, so it needs no script. Do not put the tag inside
    a link, a label or a button.
    """
    found = terms.named(words)
    explained = vars(context.get("request", context)).setdefault("explained_terms", set())
    if found in explained:
        return words
    explained.add(found)
    return format_html(
        '<button type="button" class="term" popovertarget="{id}" title="What this means">{words}'
        '</button><span popover id="{id}" class="meaning"><b>{name}</b> {meaning}.</span>',
        id=f"term-{slugify(found.name)}",
        words=words,
        name=found.name,
        meaning=found.meaning,
    )


@register.simple_tag(takes_context=True)
def explained(context: template.Context, text: str) -> SafeString:
    """Write one of civiq's own sentences, with `term` applied to each term in it."""
    pieces = enumerate(terms.split(text))
    marked = ((term(context, piece) if place % 2 else piece,) for place, piece in pieces)
    return format_html_join("", "{}", marked)


@register.simple_block_tag(takes_context=True)
def guided(context: template.Context, content: SafeString) -> SafeString:
    """Follow a staff page's content with what comes next, and with the terms that it uses.

    The list also covers the terms in headings, labels and links, where `term` cannot go.
    """
    request: Any = context.get("request")
    if not hasattr(request, "roles"):
        return content
    stage = stages.after(request.resolver_match.url_name)
    if request.study.closed_on:
        stage = None
    values: dict[str, Any] = {
        "stage": stage,
        "doors": stages.doors_of(stage, request) if stage else [],
        "terms": terms.used_in(_NOT_SHOWN.sub(" ", content)),
    }
    return content + render_to_string("studies/home/guidance.html", values)
