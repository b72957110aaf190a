"""Who may do what. Each package states its rules once, and pages and actions both use them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import url_has_allowed_host_and_scheme

from studies import plain_sql
from studies.models import Membership, Role, Study, User

View = TypeVar("View", bound=Callable[..., Any])

_ROLES = "SELECT role FROM studies_membership WHERE user_id = %s AND study_id = %s"


@dataclass(frozen=True)
class Rule:
    action: str
    roles: frozenset[Role]

    def admits(self, roles: frozenset[Role]) -> bool:
        return not self.roles.isdisjoint(roles)

    def require(self, by: User | None, study: Study) -> None:
        """Refuse anyone who lacks the rule's roles in the study.

        `by` is None for the operator at the command line, who holds the database anyway.
        """
        if by is not None and not self.admits(roles_of(by, study)):
            raise self.denial()

    @property
    def needed(self) -> str:
        return " or ".join(role.label.lower() for role in Role if role in self.roles)

    def denial(self) -> PermissionDenied:
        return PermissionDenied(f"To {self.action}, you need the role {self.needed} in this study.")


def rule(action: str, *roles: Role) -> Rule:
    return Rule(action, frozenset(roles))


SEE_STUDY = rule("see this study", *Role)
MANAGE_STAFF = rule("manage staff", Role.LEAD)
READ_AUDIT_TRAIL = rule("read the audit trail", Role.LEAD, Role.GOVERNANCE)


def roles_of(user: User, study: Study) -> frozenset[Role]:
    # Every action asks this, often more than once.
    return frozenset(Role(role) for (role,) in plain_sql.rows(_ROLES, user.pk, study.pk))


class AccountRequest(HttpRequest):
    """The request of someone who is signed in."""

    user: User


class StaffRequest(AccountRequest):
    """A request that `staff_page` has let through."""

    study: Study
    roles: frozenset[Role]


def enter(request: StaffRequest, slug: str) -> None:
    """Give the request its study and roles. To someone without a role, there is no such study."""
    held = Membership.objects.filter(user=request.user, study__slug=slug)
    memberships = list(held.select_related("study"))
    if not memberships:
        raise Http404
    request.study = memberships[0].study
    request.roles = frozenset(Role(membership.role) for membership in memberships)


def staff_page(needs: Rule) -> Callable[[Callable[..., HttpResponseBase]], Any]:
    """Guard a view under a study's address. It takes the `study` slug out of the arguments."""

    def decorate(view: Callable[..., HttpResponseBase]) -> Any:
        @wraps(view)
        def guarded(request: StaffRequest, study: str, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(_page_to_return_to(request))
            enter(request, study)
            if request.study.needs_second_factor and not request.user.is_verified():
                return redirect_to_login(_page_to_return_to(request), "second-factor")
            if not needs.admits(request.roles):
                raise needs.denial()
            return view(request, **arguments)

        guarded.rule = needs  # type: ignore[attr-defined]
        return guarded

    return decorate


def _page_to_return_to(request: HttpRequest) -> str:
    """Return the page asked for or, since a button's address is no page, the one it was on."""
    sender = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(sender, request.get_host()):
        return urlsplit(sender)._replace(scheme="", netloc="").geturl()
    return request.get_full_path()


def outside_studies(view: View) -> View:
    """State that a view needs no role. A test fails on any view that states nothing."""
    view.rule = None  # type: ignore[attr-defined]
    return view


def require_administrator(by: User | None) -> None:
    """Refuse anyone but an administrator. `by` is None for the operator at the command line."""
    if by is not None and not by.is_superuser:
        raise PermissionDenied(
            "Only an administrator starts studies, adds model endpoints and sees all mail. "
            "Whoever runs this site names one with “civiq admin add”."
        )


def administrator_page(view: Callable[..., HttpResponse]) -> Any:
    @wraps(view)
    def guarded(request: AccountRequest, **arguments: Any) -> HttpResponse:
        require_administrator(request.user)
        return view(request, **arguments)

    return outside_studies(login_required(guarded))
