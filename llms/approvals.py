"""Approve an endpoint for a study. Without that, its controlled items are not sent there."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal

from llms.models import Approval, StoredEndpoint, endpoints_in_use, usable_endpoint
from studies import audit
from studies.access import rule
from studies.errors import Refused
from studies.models import Role, Study, User

APPROVE = rule("approve an endpoint", Role.GOVERNANCE)

# Sent with `study`. The package that keeps releases answers whether it has issued one.
has_release = Signal()


def standing(study: Study) -> QuerySet[Approval]:
    """Return the study's approvals. One is void while its endpoint has another address or model."""
    return study.endpoint_approvals.filter(
        base_url=F("endpoint__base_url"), model=F("endpoint__model")
    )


def require(endpoint: StoredEndpoint, study: Study, what: str, way_out: str = "") -> None:
    """Refuse unless the endpoint is approved, at the address and model that it was read with."""
    usable_endpoint(study, endpoint.pk)
    held = {"endpoint": endpoint, "base_url": endpoint.base_url, "model": endpoint.model}
    if not standing(study).filter(**held).exists():
        raise Refused(
            f"{endpoint} lacks governance’s approval to be sent {what}. Ask for that{way_out}."
        )


def require_for_bank(endpoint: StoredEndpoint, study: Study) -> None:
    """Require an approval for work that quotes the bank, once a release makes that controlled."""
    if any(is_so for _, is_so in has_release.send(Study, study=study)):
        require(endpoint, study, "the items of a study that has a release")


@transaction.atomic
def approve(
    *, study: Study, endpoint_id: int, base_url: str, model: str, reason: str, by: User | None
) -> None:
    """Approve an endpoint. `base_url` and `model` are what the approver was shown."""
    APPROVE.require(by, study)
    if not (reason := reason.strip()):
        raise Refused("Say why this endpoint may have the items, such as who runs it.")
    shown = {"base_url": base_url, "model": model}
    usable = endpoints_in_use(study).select_for_update().filter(**shown)
    if not (endpoint := usable.filter(pk=endpoint_id).first()):
        raise Refused("This endpoint changed while you were reading. Check it again.")
    if not standing(study).filter(endpoint=endpoint).exists():
        study.endpoint_approvals.update_or_create(
            endpoint=endpoint, defaults={**shown, "reason": reason, "approved_by": by}
        )
        audit.record("endpoint.approved", endpoint, study=study, by=by, reason=reason, **shown)


@transaction.atomic
def revoke(*, study: Study, endpoint: StoredEndpoint, by: User | None) -> None:
    APPROVE.require(by, study)
    removed, _ = study.endpoint_approvals.filter(endpoint=endpoint).delete()
    if removed:
        audit.record("endpoint.approval_revoked", endpoint, study=study, by=by)
