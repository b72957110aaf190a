"""Let someone withdraw whose answers a restore has left only in a replaced folder."""

from typing import Any

from django.dispatch import receiver

from surveys import signals


@receiver(signals.sought)
def look_in_replaced_folders(key: int, **_: Any) -> int | None:
    """Count someone's finished blocks in the replaced folders, or return None if none has them."""
    from civiq.backups import replaced  # Every web process loads this module.

    found = (folder.finished_blocks(key) for folder in replaced.folders())
    return max((blocks for blocks in found if blocks is not None), default=None)
