from django.urls import include, path

from governance.accounts import views as account_views
from governance.accounts.views import delete_other, delete_own, find_account
from governance.applications import staff_views, views
from studies.access import outside_studies

account = [
    path("sign-up/", account_views.ask_for_link, name="sign-up"),
    path("sign-up/<token>/", account_views.finish_sign_up, name="finish-sign-up"),
    path("forgotten/", account_views.ask_for_link, {"has_forgotten": True}, name="forgotten"),
    path(
        "reset/<uidb64>/<token>/",
        outside_studies(account_views.ResetPassword.as_view()),
        name="reset-password",
    ),
    path("link-sent/", account_views.link_sent, name="link-sent"),
    path("address/", account_views.address, name="address"),
    path("address/<token>/", account_views.confirm_address, name="confirm-address"),
    path("delete/", delete_own, name="delete-own-account"),
    path("requests/<int:application_id>/", views.own_application, name="own-application"),
    path("requests/<int:application_id>/withdraw/", views.withdraw, name="withdraw-application"),
    path("signatures/<int:signature_id>/", views.signed_copy, name="signed-copy"),
]
public = [
    path("", views.request_access, name="request-access"),
    path("renew/<int:grant_id>/", views.request_access, name="renew-grant"),
    path("sign/", views.sign_covenant, name="sign-covenant"),
]
staff = [
    path("", staff_views.applications, name="applications"),
    path("<int:application_id>/", staff_views.application, name="application"),
    path("<int:application_id>/undo/", staff_views.take_back, name="application-undo"),
]

urlpatterns = [
    path("account/", include(account)),
    path("accounts/", find_account, name="find-account"),
    path("accounts/<int:user_id>/delete/", delete_other, name="delete-account"),
    path("benchmarks/<slug:study>/access/", include(public)),
    path("studies/<slug:study>/governance/requests/", include(staff)),
]
