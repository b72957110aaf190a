"""Read and write what a browser remembers of a respondent, and of those who used it before."""

import re
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse

from surveys import keys
from surveys.models import Link

LIFE = timedelta(days=365)
# On a shared device, someone who walks away is forgotten this long after their last touch.
SHARED_LIFE = timedelta(minutes=20)
# They are asked "Still there?" this long before that.
SHARED_WARNING = timedelta(minutes=2)
MOST_SET_ASIDE = 20

_PATH, _SHARED = "/join/", "_shared"
_PERSON = re.compile(
    rf"([{keys.ALPHABET}]{{{keys.SECRET_LENGTH}}})\.([-\w]*)(?:\.([0-9a-f]*)\.([0-9]{{1,9}}))?",
    re.ASCII,
)


@dataclass
class Person:
    """Describe one person as a browser knows them."""

    secret: str = field(default_factory=keys.new_secret)
    language: str = ""
    ticket: str = ""  # the mark of the ticket with which they came
    progress: int = 0  # how far the server last said they were; 0 before they joined

    def came_with(self, code: str) -> bool:
        """Tell whether this is the ticket with which they came."""
        return self.ticket == keys.ticket_mark(secret=self.secret, code=code)

    def packed(self) -> str:
        """Return this person as the text that a cookie holds."""
        return f"{self.secret}.{self.language}.{self.ticket}.{self.progress}"

    @classmethod
    def unpacked(cls, text: str) -> "Person | None":
        """Read a person from a cookie's text, or return None if it is malformed."""
        match = _PERSON.fullmatch(text)
        return cls(match[1], match[2], match[3] or "", int(match[4] or 0)) if match else None


def name_of(link: Link) -> str:
    """Name the link's cookie. A shared link's never picks up the device owner's secret."""
    return f"civiq_{link.study.pk}{_SHARED if link.is_shared else ''}"


def has_shared(request: HttpRequest) -> bool:
    """Tell whether the browser sent the cookie of any shared link."""
    return any(name.endswith(_SHARED) for name in request.COOKIES)


def read(request: HttpRequest, link: Link) -> tuple[Person | None, bool]:
    """Return whom the cookie names, and whether this site's key signed it."""
    held = request.COOKIES.get(name_of(link), "")
    try:
        return Person.unpacked(_signer().unsign(held)), True
    except BadSignature:
        return Person.unpacked(held.rpartition(":")[0]), False


def languages_in(request: HttpRequest) -> list[str]:
    """Return the language in each study's cookie, for a page that cannot tell its study."""
    people = (Person.unpacked(held.rpartition(":")[0]) for held in request.COOKIES.values())
    return [person.language for person in people if person]


def write(request: HttpRequest, response: HttpResponse, link: Link, person: Person | None) -> None:
    """Have the browser remember `person`, or nobody. On a shared link this renews the cookie."""
    _set(request, response, link, name_of(link), _signer().sign(person.packed()) if person else "")


def read_set_aside(request: HttpRequest, link: Link) -> list[Person]:
    """Return those who gave way to someone else on this phone, the latest last."""
    held = request.COOKIES.get(f"{name_of(link)}_aside", "")
    return list(filter(None, map(Person.unpacked, held.split("|"))))


def write_set_aside(
    request: HttpRequest, response: HttpResponse, link: Link, people: list[Person]
) -> None:
    packed = "|".join(person.packed() for person in people[-MOST_SET_ASIDE:])
    _set(request, response, link, f"{name_of(link)}_aside", packed)


def _signer() -> Signer:
    return Signer(salt="respondent")


def _set(request: HttpRequest, response: HttpResponse, link: Link, name: str, value: str) -> None:
    if not value:
        if name in request.COOKIES:
            response.delete_cookie(name, path=_PATH, samesite="Lax")
    elif link.is_shared or value != request.COOKIES.get(name):
        response.set_cookie(
            name,
            value,
            max_age=SHARED_LIFE if link.is_shared else LIFE,
            path=_PATH,
            secure=settings.SESSION_COOKIE_SECURE,
            # A shared device's script has to renew it and to delete it without a signal.
            httponly=not link.is_shared,
            samesite="Lax",
        )
