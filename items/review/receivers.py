"""Free a member's items when they lose a role."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from items import access
from items.review import stranded
from studies.models import Membership


@receiver(post_delete, sender=Membership)
def after_losing_a_role(instance: Membership, origin: Any, **_: Any) -> None:
    # When a whole study is deleted, the deletion starts from the study and takes its items along.
    starts_here = getattr(origin, "model", type(origin)) is Membership
    if starts_here and instance.role in access.REVIEW.roles:
        stranded.free(instance.study)
