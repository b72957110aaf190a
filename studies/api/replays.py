"""A request that makes something names a nonce, and makes it once however often it is sent."""

import hashlib
import json
from collections.abc import Callable
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db import transaction
from django.db.models import Model
from rest_framework import serializers

from studies.access import AccountRequest
from studies.api.errors import Problem
from studies.api.inputs import Asked
from studies.models import Receipt


class Once(serializers.Serializer):
    nonce = serializers.CharField(
        max_length=100,
        help_text="Any text that you have not used at this address. "
        "The same request with the same nonce returns what it made before.",
    )


@transaction.atomic
def once(request: AccountRequest, asked: Asked, make: Callable[[Asked, UUID], Model]) -> int:
    """Call `make` unless this nonce has been seen, and return the id of what was made.

    `make` gets the rest of the body, and the nonce as forms have it.
    """
    rest = {name: said for name, said in asked.items() if name != "nonce"}
    key = uuid5(NAMESPACE_URL, f"{request.user.pk} {request.path_info} {asked['nonce']}")
    digest = hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()
    # A twin that comes at the same moment waits here, until this one is committed or refused.
    receipt, _ = Receipt.objects.get_or_create(key=key, defaults={"digest": digest})
    if receipt.digest != digest:
        raise Problem(409, "nonce_used", "You sent this nonce with another body. Choose a new one.")
    if receipt.made is None:
        receipt.made = int(make(rest, key).pk)
        receipt.save()
    return receipt.made
