"""An account with a second factor is not signed in until it has given one, by whatever way."""

from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from studies.models import User
from studies.second_factor import devices

Handler = Callable[[HttpRequest], HttpResponse]


def ask_for_code(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The survey knows nothing of accounts, also on a device that staff have used.
        if request.path_info.startswith("/join/") or not _owes_code(request):
            return get_response(request)
        if request.path_info in (asking := reverse("second-factor-code"), reverse("sign-out")):
            return get_response(request)
        return redirect_to_login(request.get_full_path(), asking)

    return middleware


def _owes_code(request: HttpRequest) -> bool:
    user = request.user
    return isinstance(user, User) and not user.is_verified() and devices.is_on(user)
