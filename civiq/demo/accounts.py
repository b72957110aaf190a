"""Build the demo's staff, and the one applicant whose login is printed."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher, check_password
from django.db.models import TextChoices
from django.utils.crypto import salted_hmac

from studies.accounts import staff
from studies.errors import Refused
from studies.models import Role, Study, User

USERNAMES = {f"demo-{role.value}": role for role in Role} | {
    "demo-editor-2": Role.EDITOR,
    "demo-governance-2": Role.GOVERNANCE,
}
APPLICANT = "demo-applicant"
# A slow hash guards passwords that people choose. These are 64 random bits, which would take 2⁷⁷
# hashes to guess even so. Django hashes each at its usual strength on its first use.
ITERATIONS = 10_000


class Outsider(TextChoices):
    APPLICANT = "applicant", "Applicant"


@dataclass(frozen=True)
class Login:
    role: Role | Outsider
    username: str
    password: str


def hire(study: Study) -> dict[str, User]:
    """Add the demo's staff to the study, and return them by username."""
    return {
        username: staff.add(study=study, username=username, roles=[role], by=None)
        for username, role in USERNAMES.items()
    }


def logins() -> list[Login]:
    """Return the demo's logins, setting each password where need be.

    The passwords follow from this installation's random secret key.
    """
    found, hasher = [], PBKDF2PasswordHasher()
    people: list[tuple[str, Role | Outsider]] = [
        *sorted(USERNAMES.items(), key=lambda pair: list(Role).index(pair[1])),
        (APPLICANT, Outsider.APPLICANT),
    ]
    for username, role in people:
        password = salted_hmac("demo password", username, algorithm="sha256").hexdigest()[:16]
        if not (user := User.objects.filter(username=username).first()):
            raise Refused(
                f"The demo in {settings.CIVIQ_HOME} has no account {username}: its build was cut "
                "short, or the account was deleted. Point CIVIQ_HOME at an empty folder to build "
                "it afresh, or serve it as it is with `civiq serve`."
            )
        if not (user.has_usable_password() and check_password(password, user.password)):
            user.password = hasher.encode(password, hasher.salt(), ITERATIONS)
            user.save()
        found.append(Login(role, username, password))
    return found
