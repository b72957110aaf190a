"""The hash of its secret key by which a database knows its home folder.

Another folder has another key, under which no wallet's code is valid, and has none of the files.
"""

from django.utils.crypto import salted_hmac

from studies.models import KeyPrint


def of(key: str) -> str:
    return salted_hmac("key print", "", secret=key, algorithm="sha256").hexdigest()


def record(key: str) -> None:
    """Make this the database's key, in place of any other."""
    if not KeyPrint.objects.filter(digest=of(key)).exists():
        KeyPrint.objects.update_or_create(pk=1, defaults={"digest": of(key)})
