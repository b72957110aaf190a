"""Add, change, retire and try an endpoint, as an administrator."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace

from django.db import transaction
from pydantic import BaseModel

from llms.client import Request, complete
from llms.dialect import HARMLESS_PROMPT
from llms.errors import ModelError
from llms.models import StoredEndpoint
from studies import audit
from studies.access import require_administrator
from studies.errors import Refused
from studies.models import Study, User

SETTINGS = (
    "name",
    "base_url",
    "model",
    "api_key_env",
    "concurrency",
    "input_price",
    "output_price",
)
TRIAL_SECONDS = 30
TRIAL_TOKENS = 1_024  # Room for a model that reasons first.


class Colour(BaseModel):
    colour: str


@transaction.atomic
def save(*, endpoint: StoredEndpoint, studies: Collection[Study], by: User | None) -> None:
    """Store a new endpoint or the changed settings of one, and the studies that may use it."""
    require_administrator(by)
    stored = StoredEndpoint.objects.select_for_update().filter(pk=endpoint.pk).first()
    changed = {
        name: getattr(endpoint, name)
        for name in SETTINGS
        if stored is None or getattr(stored, name) != getattr(endpoint, name)
    }
    if changed:
        endpoint.save(update_fields=list(changed) if stored else None)
    before, after = set(endpoint.studies.all()), set(studies)
    endpoint.studies.set(after)
    settings = {name: getattr(endpoint, name) for name in SETTINGS}
    _record("endpoint.added", endpoint, after - before, by, settings)
    _record("endpoint.removed", endpoint, before - after, by, {})
    if changed:
        _record("endpoint.changed", endpoint, before & after, by, changed)


@transaction.atomic
def set_active(*, endpoint: StoredEndpoint, is_active: bool, by: User | None) -> None:
    require_administrator(by)
    changing = StoredEndpoint.objects.filter(pk=endpoint.pk).exclude(is_active=is_active)
    if changing.update(is_active=is_active):
        action = "endpoint.restored" if is_active else "endpoint.retired"
        _record(action, endpoint, endpoint.studies.all(), by, {})


def try_out(*, endpoint: StoredEndpoint, by: User | None) -> str:
    """Send one short request, and say what the server can do. It holds nothing of any study."""
    require_administrator(by)
    request = Request(
        "trial", HARMLESS_PROMPT, max_tokens=TRIAL_TOKENS, schema=Colour, top_logprobs=20
    )
    started = time.monotonic()
    try:
        [reply] = complete(replace(endpoint.endpoint, timeout=TRIAL_SECONDS, retries=0), [request])
    except ModelError as error:
        raise Refused(str(error)) from None
    if reply.filtered:
        raise Refused(f"{endpoint} answered, but refused the prompt “{HARMLESS_PROMPT}”.")
    findings = [
        f"{endpoint} answered in {time.monotonic() - started:.1f} s.",
        reply.fault or "Its JSON fits the schema.",
    ]
    if not reply.logprobs:
        findings.append("It gives no log probabilities.")
    elif "top_logprobs" in reply.dropped:
        findings.append("It gives log probabilities, for the five likeliest tokens only.")
    else:
        findings.append("It gives log probabilities.")
    if reply.tokens_estimated:
        findings.append("It counts no tokens, so costs will be estimates.")
    else:
        findings.append(f"Its reply took {reply.completion_tokens:,} tokens, with any reasoning.")
    if dropped := [name for name in reply.dropped if "logprobs" not in name]:
        findings.append(f"It is asked without {', '.join(dropped)}, which it rejects.")
    return " ".join(findings)


def _record(
    action: str,
    endpoint: StoredEndpoint,
    studies: Iterable[Study],
    by: User | None,
    detail: dict[str, object],
) -> None:
    for study in studies:
        audit.record(action, endpoint, study=study, by=by, **detail)
