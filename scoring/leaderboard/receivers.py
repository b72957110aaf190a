"""Have the leaderboard carried over to a release once it is published."""

from typing import Any

from django.dispatch import receiver

from governance.releases import signals
from governance.releases.models import Release
from scoring.leaderboard import services


@receiver(signals.published)
def carry_the_board_over(release: Release, **_: Any) -> None:
    services.carry_over(release=release, by=None)
