"""Where mail goes while no mail server is set."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone


class Backend(BaseEmailBackend):
    """A mail backend that writes one text file a mail.

    Django's own file backend would encode long lines, links and all.
    """

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        folder = Path(settings.EMAIL_FILE_PATH)
        folder.mkdir(mode=0o700, exist_ok=True)
        for message in email_messages:
            path = folder / f"{timezone.now():%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}.txt"
            heading = f"To: {', '.join(message.to)}\nSubject: {message.subject}"
            path.write_text(f"{heading}\n\n{message.body}", encoding="utf-8")
        return len(email_messages)


def folder_in_use() -> Path | None:
    is_used = f"{__name__}.Backend" == settings.EMAIL_BACKEND
    return Path(settings.EMAIL_FILE_PATH) if is_used else None


def erase(pattern: re.Pattern[str]) -> None:
    """Delete each mail in the folder in which the pattern is found."""
    for path in Path(settings.EMAIL_FILE_PATH).glob("*.txt"):
        if pattern.search(path.read_text(encoding="utf-8", errors="replace")):
            path.unlink(missing_ok=True)
