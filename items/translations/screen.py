"""Show one translation beside its original, with what a translator can start from."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from items import access
from items.hints.checks import hints
from items.kinds import TRANSLATED
from items.models import Item, Revision
from items.translations import progress, services
from items.translations.forms import TranslationForm
from items.translations.languages import Language
from items.translations.models import Translation
from items.translations.progress import State
from items.translations.services import Words
from items.translations.views import language_or_404
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on


@dataclass(frozen=True)
class Start:
    words: Words
    outdated: Translation | None  # of an earlier revision, if the text comes from one
    has_known_scale: bool


def start_for(revision: Revision, language: str) -> Start:
    """Return what a new translation can start from: an earlier one's words, or a known scale."""
    earlier = Translation.objects.filter(
        revision__item=revision.item_id, revision__number__lt=revision.number, language=language
    )
    old = earlier.select_related("revision").order_by("revision__number", "number").last()
    # Options are matched by their words, since a revision may have reordered them.
    known = dict(zip(old.revision.options, old.options, strict=True)) if old else {}
    options = [known.get(option, "") for option in revision.options]
    scale = None if all(options) else scale_for(revision.item.study_id, revision.options, language)
    return Start(Words(old.text if old else "", tuple(scale or options)), old, bool(scale))


def scale_for(study_id: int, options: list[str], language: str) -> list[str] | None:
    """Return how the study last translated these very options.

    An approved translation comes first.
    """
    same = Translation.objects.filter(
        revision__item__study=study_id, revision__options=options, language=language
    )
    best = same.order_by(F("approval__created_at").desc(nulls_last=True), "-pk")
    return best.values_list("options", flat=True).first()


@staff_page(access.READ)
def screen(request: StaffRequest, code: str, item_id: int) -> HttpResponse:
    language = language_or_404(request, code)
    translated = request.study.items.filter(kind__in=TRANSLATED)
    item = get_object_or_404(translated.select_related("current_revision"), pk=item_id)
    form = TranslationForm(request.POST) if request.method == "POST" else None
    if form and form.is_valid():
        with refusals_on(form):
            _act(request, item, language, form)
            return _onward(request, language, after=item.pk)
        item.refresh_from_db()
    return render(
        request, "items/translations/screen.html", _context(request, item, language, form)
    )


@staff_page(access.WRITE)
def onward(request: StaffRequest, code: str, after: int = 0) -> HttpResponse:
    """Go on to the next translation after the item `after`."""
    return _onward(request, language_or_404(request, code), after=after)


@staff_page(access.WRITE)
@require_POST
def undo_approval(request: StaffRequest, translation_id: int) -> HttpResponse:
    """Undo an approval, and show the translation again, or else the item's page if asked there."""
    own = Translation.objects.filter(revision__item__study=request.study)
    translation = get_object_or_404(own, pk=translation_id)
    item, code = translation.revision.item, translation.language
    with undo.reported(request, f"This translation of {item} waits for approval again."):
        services.undo_approval(translation=translation, by=request.user)
    if (
        request.POST.get("next") == item.get_absolute_url()
        or code not in item.study.other_languages
    ):
        return redirect(item)
    arguments = [request.study.slug, code, item.pk]
    return redirect(reverse("translation", args=arguments, query={"state": State.WAITING}))


def _onward(request: StaffRequest, language: Language, *, after: int) -> HttpResponse:
    """Redirect to the editor's next translation, or else to the language's list.

    Whoever set out to approve goes on approving, and whoever set out to write, writing.
    """
    study, state = request.study, request.GET.get("state", "")
    if state in (State.MISSING, State.WAITING):
        found = progress.next_item(
            study, language.code, state=state, editor=request.user, after=after
        )
        if found:
            arguments = [study.slug, language.code, found]
            return redirect(reverse("translation", args=arguments, query={"state": state}))
        work = "translate" if state == State.MISSING else "approve"
        messages.info(request, f"There is nothing else for you to {work} in {language.name}.")
    return redirect("translations-in", study.slug, language.code)


def _act(request: StaffRequest, item: Item, language: Language, form: TranslationForm) -> None:
    """Approve or save what was posted, and say which.

    Approving after a change saves it instead, since nobody else has read the change.
    """
    revision = get_object_or_404(item.revisions, number=form.cleaned_data["revision"])
    seen = form.cleaned_data["seen"]
    shown = revision.translations.filter(language=language.code, number=seen).first()
    if shown and Words.of(shown) == form.words:
        if "approve" not in request.POST:
            return messages.success(request, f"{item} is unchanged.")
        services.approve(translation=shown, by=request.user)
        address = reverse("translation-undo", args=[request.study.slug, shown.pk])
        return undo.done(request, f"Approved {item} in {language.name}.", undo=address)
    services.write(
        revision=revision, language=language.code, words=form.words, seen=seen, by=request.user
    )
    said = f"Saved {item} in {language.name}, for a different editor to approve."
    return messages.success(request, said)


def _beside_own_options(form: TranslationForm, item: Item) -> Words:
    """Return what was typed, each option beside its original, which may since have moved."""
    words, options = form.words, item.revision.options
    seen = item.revisions.filter(number=form.cleaned_data.get("revision", 0)).first()
    if seen is None or seen.options == options:
        return words
    typed = dict(zip(seen.options, words.options, strict=False))
    left_over = (said for option, said in typed.items() if option not in options)
    return Words(words.text, (*(typed.get(option, "") for option in options), *left_over))


def _context(
    request: StaffRequest, item: Item, language: Language, form: TranslationForm | None
) -> dict[str, Any]:
    """Gather what the screen shows.

    After a refusal the fields keep what was typed, against what is stored now.
    """
    original = item.revision
    latest = progress.latest(original, language.code)
    start = None
    if form:
        words = _beside_own_options(form, item)
    elif latest:
        words = Words.of(latest)
    else:
        start = start_for(original, language.code)
        words = start.words
    wording = replace(original.wording, text=words.text, options=words.options)
    is_waiting = latest is not None and not latest.is_approved
    is_theirs = latest is not None and latest.author != request.user
    return {
        "item": item,
        "language": language,
        "latest": latest,
        "start": start,
        "form": form,
        "text": words.text,
        "options": list(zip_longest(original.options, words.options, fillvalue="")),
        "shows_latest": latest is not None and Words.of(latest) != words,
        "hints": hints(item.rules, wording, language=language.code) if latest else [],
        "may_write": access.WRITE.admits(request.roles),
        "may_approve": is_waiting and is_theirs and access.REVIEW.admits(request.roles),
    }
