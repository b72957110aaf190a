"""An account with a second factor is not signed in until it has given one, by whatever way.

So this is also where a sign-in is known to be complete, and its browser is remembered.
"""

from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django_otp import DEVICE_ID_SESSION_KEY

from studies.accounts import known_browsers
from studies.accounts.second_factor import devices
from studies.models import User

Handler = Callable[[HttpRequest], HttpResponse]


def ask_for_code(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The survey knows nothing of accounts, also on a device that staff have used.
        if request.path_info.startswith("/join/"):
            return get_response(request)
        if _owes_code(request):
            asking = reverse("second-factor-code")
            is_recovering = request.path_info.startswith("/recover/")
            if not is_recovering and request.path_info not in (asking, reverse("sign-out")):
                return redirect_to_login(request.get_full_path(), asking)
        before = request.session.session_key
        response = get_response(request)
        # A session gets a new key with each sign-in, accepted code and new password.
        if request.session.session_key != before:
            _remember_browser(request, response)
        return response

    return middleware


def _owes_code(request: HttpRequest) -> bool:
    user = request.user
    return isinstance(user, User) and not user.is_verified() and devices.is_on(user)


def _remember_browser(request: HttpRequest, response: HttpResponse) -> None:
    if not isinstance(user := request.user, User):
        return
    password, app = known_browsers.password_of(user), devices.app_secret(user)
    if app is None:
        known_browsers.remember(request, response, [password])
    elif DEVICE_ID_SESSION_KEY in request.session:
        known_browsers.remember(request, response, [password, app])
