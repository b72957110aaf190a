"""Draw a sample and issue its tickets, or void them."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import User
from surveys import access, sql
from surveys.models import Link, Wave
from surveys.sampling import codes, limits
from surveys.sampling.allocation import Allocation, Census, FrameStratum
from surveys.sampling.models import Draw
from tabular.messages import listed


@dataclass(frozen=True)
class Order:
    """Hold everything about a draw but the frame."""

    wave: Wave
    name: str
    census: Census
    allocation: Allocation
    seed: int
    nonce: UUID
    site: str
    suffix: str = "csv"
    accepts_exposure: bool = False


class AlreadyDrawn(Refused):
    def __init__(self, draw: Draw) -> None:
        super().__init__(
            "This sample has its tickets already, and no more were issued. If you do not have its"
            " invitation list, void the tickets and draw again."
        )
        self.draw = draw


def draw(
    *, order: Order, path: Path, name: str, run: Callable[..., Any], by: User | None
) -> tuple[Draw, bytes]:
    """Draw a sample, issue its tickets, and return the record with the invitation list.

    The list exists nowhere else. `run` calls a function of `frames` by name, as
    `frame_subprocess.run` does.
    """
    study, allocation = order.wave.study, order.allocation
    access.DRAW_SAMPLE.require(by, study)
    _check(order)
    link = Link(
        slug=f"{study.slug[:40]}-{secrets.token_hex(4)}",
        name=order.name,
        wave=order.wave,
        needs_ticket=True,
        mean_base_weight=allocation.people / allocation.size,
    )
    new_codes = list(map(codes.new_codes, allocation.sizes))
    # The list comes first, so that a fault in the file leaves no ticket behind.
    with TemporaryDirectory(prefix="civiq-invitations-") as scratch:
        to = Path(scratch) / f"invitations.{order.suffix}"
        join = f"{order.site}{link.get_absolute_url()}?ticket="
        facts = {"census": order.census, "seed": order.seed, "codes": new_codes, "join": join}
        run("invite", path=path, name=name, to=to, **facts)
        invitations = to.read_bytes()
    by_stratum = zip(new_codes, allocation.strata, allocation.stratum_numbers, strict=True)
    tickets = (
        (code, stratum.probability, number)
        for issued, stratum, number in by_stratum
        for code in issued
    )
    return _issue(order, link, codes.hashed(study.survey.salt, tickets), by), invitations


@transaction.atomic
def void(*, draw: Draw, by: User | None) -> None:
    """Delete a draw's unspent tickets, and mark it void."""
    study = draw.link.study
    access.DRAW_SAMPLE.require(by, study)
    sql.lock_survey(study.pk)
    if Draw.objects.filter(pk=draw.pk, is_void=False).update(is_void=True):
        count, _ = draw.link.tickets.all().delete()
        audit.record("tickets.voided", draw, study=study, by=by, tickets=count)


def allocation_of(draw: Draw) -> Allocation:
    return Allocation([FrameStratum(**stratum) for stratum in draw.strata])


def census_of(draw: Draw) -> Census:
    labels, people = ([stratum[fact] for stratum in draw.strata] for fact in ("label", "people"))
    return Census(draw.id_columns, draw.columns, labels, people, draw.fingerprint)


def _check(order: Order) -> None:
    same = order.wave.links.filter(
        draw__fingerprint=order.census.fingerprint, draw__seed=order.seed, draw__is_void=False
    )
    earlier = Draw.objects.filter(nonce=order.nonce) | Draw.objects.filter(link__in=same)
    if found := earlier.first():
        raise AlreadyDrawn(found)
    if Wave.objects.filter(pk=order.wave.pk, state=Wave.State.CLOSED).exists():
        raise Refused(f"{order.wave} is closed. Choose another wave.")
    if order.allocation.size > limits.TICKETS:
        raise Refused(f"One draw issues at most {limits.TICKETS:,} tickets.")
    if (exposed := order.allocation.exposed) and not order.accepts_exposure:
        raise Refused(
            f"Fewer than {limits.CROWD} tickets would share the probability of {listed(exposed)},"
            " so it could point to a person. Draw more there, or accept the risk."
        )


@transaction.atomic
def _issue(order: Order, link: Link, hashed: list[codes.Hashed], by: User | None) -> Draw:
    study, census = order.wave.study, order.census
    sql.lock_survey(study.pk)
    _check(order)
    link.save()
    codes.store(link, hashed)
    # The label of a very small stratum may be somebody's name or street.
    strata = [
        each if each.people >= limits.CROWD else replace(each, label=f"Small stratum {number}")
        for number, each in enumerate(order.allocation.strata, start=1)
    ]
    record = Draw.objects.create(
        link=link,
        nonce=order.nonce,
        seed=order.seed,
        id_columns=census.id_columns,
        columns=census.columns,
        fingerprint=census.fingerprint,
        strata=list(map(asdict, strata)),
        drawn_by=by,
    )
    detail = {"seed": order.seed, "tickets": record.size, "frame_size": record.people}
    if exposed := order.allocation.exposed:
        detail["strata_accepted_with_too_few_tickets"] = len(exposed)
    audit.record("sample.drawn", record, study=study, by=by, **detail)
    return record
