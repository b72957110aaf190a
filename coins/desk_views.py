"""Serve the desk and the door, on a volunteer's phone.

Each step answers its POST with a page, so that no code or ID number enters an address or a session.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.core import signing
from django.db.models import Model
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from coins import access, door, ledger, rules, vouchers
from coins.errors import Declined
from coins.forms import CodeForm, RedeemForm, UndoForm
from coins.models import Entry, Venue
from studies import ratelimit
from studies.access import StaffRequest, staff_page
from studies.keys import random_key

AnyForm = TypeVar("AnyForm", bound=Form)


def at_venue(view: Callable[[StaffRequest, Venue], HttpResponse]) -> Any:
    """Give a view the venue that its form was drawn for, and show any refusal in large type."""

    @staff_page(access.STAFF_DESK)
    @wraps(view)
    def staffed(request: StaffRequest, venue_id: int) -> HttpResponse:
        if request.method != "POST":
            return redirect("desk", request.study.slug)
        venue = get_object_or_404(request.study.venues, pk=venue_id)
        try:
            return view(request, venue)
        except Declined as refusal:
            return _scanner(request, venue, 409, refusal=refusal, typed=request.POST.get("code"))

    return staffed


@staff_page(access.STAFF_DESK)
def desk(request: StaffRequest) -> HttpResponse:
    """Show the scanner, to which a wallet's QR code leads, or first ask where the volunteer is.

    The session remembers only where this volunteer stands.
    """
    post = request.session.get(_post_of(request), {})
    venue = request.study.venues.filter(pk=post.get("venue")).first()
    if venue is None or "change" in request.GET:
        today = request.study.today()
        venues = sorted(
            request.study.venues.select_related("event"),
            key=lambda each: not each.event or each.event.held_on != today,
        )
        return render(request, "coins/choose_post.html", {"venues": venues, "today": today})
    return _scanner(request, venue)


@staff_page(access.STAFF_DESK)
@require_POST
def take_post(request: StaffRequest, venue_id: int) -> HttpResponse:
    """Remember the venue at which a volunteer stands, and whether at its door."""
    venue = get_object_or_404(request.study.venues, pk=venue_id)
    request.session[_post_of(request)] = {"venue": venue.pk, "at_door": "door" in request.POST}
    return redirect("desk", request.study.slug)


@at_venue
def open_wallet(request: StaffRequest, venue: Venue) -> HttpResponse:
    """Credit a scanned voucher, and show its wallet with the rewards in stock."""
    return _wallet(request, venue, _voucher(request, _valid(CodeForm(request.POST))))


@at_venue
def redeem(request: StaffRequest, venue: Venue) -> HttpResponse:
    voucher = _voucher(request, _valid(CodeForm(request.POST)))
    try:
        said = _valid(RedeemForm(request.POST)).cleaned_data
        handover = ledger.redeem(
            voucher=voucher,
            reward=get_object_or_404(request.study.rewards, pk=said["reward"]),
            shown=ledger.Identity(said["number"], said["checked"] == "alternative"),
            venue=venue,
            nonce=said["nonce"],
            by=request.user,
        )
    except Declined as refusal:
        return _wallet(request, venue, voucher, 409, refusal=refusal)
    receipt = handover.person_key and _receipts(handover.entry).sign(str(handover.person_key))
    return _scanner(request, venue, handover=handover, receipt=receipt, code=voucher.code)


@at_venue
def undo(request: StaffRequest, venue: Venue) -> HttpResponse:
    """Reverse a handover. The desk's signed receipt, or the ID itself, frees the limit too."""
    form = _valid(UndoForm(request.POST))
    voucher, said = _voucher(request, form), form.cleaned_data
    entry = get_object_or_404(Entry, wallet=voucher.key("row"), pk=said["nonce"])
    person_key = _person_key(entry, said["receipt"])
    by = request.user
    try:
        if person_key is None and said["number"]:
            person_key = ledger.payer_of(entry=entry, voucher=voucher, number=said["number"], by=by)
        undone = ledger.reverse(entry=entry, person_key=person_key, reason=said["reason"], by=by)
    except Declined as refusal:
        return _wallet(request, venue, voucher, 409, refusal=refusal, retried=entry)
    return _wallet(request, venue, voucher, undone=undone)


@at_venue
def admit(request: StaffRequest, venue: Venue) -> HttpResponse:
    """Admit a voucher's holder at the door, or take that back."""
    form = _valid(CodeForm(request.POST))
    voucher, nonce = _voucher(request, form), form.cleaned_data["nonce"]
    if "undo" in request.POST:
        door.take_back(voucher=voucher, venue=venue, nonce=nonce, by=request.user)
        return _scanner(request, venue, is_taken_back=True)
    is_new = door.admit(voucher=voucher, venue=venue, nonce=nonce, by=request.user)
    return _scanner(request, venue, admitted_by=str(nonce), is_new=is_new, code=voucher.code)


def _scanner(
    request: StaffRequest, venue: Venue, status: int = 200, **context: Any
) -> HttpResponse:
    at_door = request.session.get(_post_of(request), {}).get("at_door")
    context |= {"venue": venue, "at_door": at_door, "inside": venue.admissions.count}
    context |= {"nonce": str(random_key()), "reasons": ledger.REASONS}
    context["links"] = _links_for_phones(venue)
    return render(request, "coins/scanner.html", context, status=status)


def _links_for_phones(venue: Venue) -> list[Model]:
    """Return the event's links by which a passer-by can join on their own phone."""
    if venue.event is None:
        return []
    links = venue.event.links.filter(is_shared=False, needs_ticket=False)
    return [link for link in links.select_related("wave").order_by("pk") if link.is_open]


def _wallet(
    request: StaffRequest,
    venue: Venue,
    voucher: vouchers.Voucher,
    status: int = 200,
    **context: Any,
) -> HttpResponse:
    wallet = ledger.credit(voucher=voucher, venue=venue, by=request.user)
    stock = list(venue.stock.filter(supplied__gt=0).select_related("reward"))
    entries = wallet.entries.select_related("reward", "venue__event").order_by("made_on")
    context |= {
        "venue": venue,
        "scheme": rules.scheme_of(request.study),
        "code": voucher.code,
        "wallet": wallet,
        "stock": stock,
        "can_choose": any(each.left and each.reward.price <= wallet.balance for each in stock),
        "received": entries.filter(kind=Entry.Kind.REDEMPTION, reversal=None),
        "still_counted": [entry for entry in entries if entry.holds_limit],
        "nonce": str(random_key()),
        "reasons": ledger.REASONS,
    }
    return render(request, "coins/wallet.html", context, status=status)


def _voucher(request: StaffRequest, form: Form) -> vouchers.Voucher:
    guesser = f"staff {request.user.pk}"
    if ratelimit.must_wait(guesser):
        raise Declined("Too many invalid codes", "Wait a few seconds, then try again.")
    try:
        return vouchers.read(request.study, form.cleaned_data["code"])
    except vouchers.Forged:
        ratelimit.record_failure(guesser)
        raise


def _person_key(entry: Entry, receipt: str) -> int | None:
    try:
        return int(_receipts(entry).unsign(receipt))
    except signing.BadSignature:
        return None


def _receipts(entry: Entry) -> signing.Signer:
    return signing.Signer(salt=f"receipt {entry.pk}")


def _valid(form: AnyForm) -> AnyForm:
    if not form.is_valid():
        raise Declined("Something is missing", "Fill in each part of the form.")
    return form


def _post_of(request: StaffRequest) -> str:
    return f"post in {request.study.pk}"
