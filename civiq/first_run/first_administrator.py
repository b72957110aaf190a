"""Make a site's first administrator, by a link that only the server's output shows."""

from django.db import connection, transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac

from studies.accounts import staff
from studies.errors import Refused
from studies.models import Study, User


def is_wanted() -> bool:
    """Tell whether the site has neither an administrator nor a study yet."""
    return not (User.objects.filter(is_superuser=True).exists() or Study.objects.exists())


def token() -> str:
    """Return the secret part of the set-up link, which follows from the site's key."""
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def path() -> str:
    """Return the path of the set-up link."""
    return reverse("set-up", args=[token()])


@transaction.atomic
def create(*, username: str, password: str) -> User:
    """Create the first administrator, unless the site has been set up meanwhile."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {User._meta.db_table}")
    if not is_wanted():
        raise Refused("This site has been set up already. Sign in instead.")
    if staff.account_named(username):
        raise Refused(f"The name {username} is taken; choose another.")
    user = staff.add_administrator(username=username)
    user.set_password(password)
    user.save()
    return user
