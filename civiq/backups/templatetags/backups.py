"""Tell an administrator, on every page, when backups need their attention."""

from typing import Any

from django.template import Library

register = Library()


@register.inclusion_tag("civiq/backups_notice.html")
def backups_notice() -> dict[str, Any]:
    from civiq.backups.views import state

    return state()
