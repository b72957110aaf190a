from django.urls import include, path

from studies.access import outside_studies
from studies.accounts import invitation_views, recovery_views, staff_views
from studies.accounts.welcome import Welcome, WelcomeByMail

staff = [
    path("", staff_views.staff_list, name="staff"),
    path("<int:user_id>/", staff_views.staff_member, name="staff-member"),
    path("<int:user_id>/roles/", staff_views.set_roles, name="staff-roles"),
    path("<int:user_id>/restore/", staff_views.undo_removal, name="staff-restore"),
    path("<int:user_id>/uninvite/", staff_views.cancel_invitation, name="staff-uninvite"),
    path("<int:user_id>/recovery/", staff_views.start_recovery, name="staff-recovery"),
]

urlpatterns = [
    path("welcome/<uidb64>/<token>/", outside_studies(Welcome.as_view()), name="welcome"),
    path(
        "invited/<uidb64>/<token>/",
        outside_studies(WelcomeByMail.as_view()),
        name="welcome-by-mail",
    ),
    path("invitations/", invitation_views.invitation_list, name="invitations"),
    path("invitations/<int:invitation_id>/", invitation_views.answer, name="answer-invitation"),
    path("recover/<token>/", recovery_views.recover, name="recover"),
    path("accounts/<int:user_id>/", recovery_views.help_account, name="help-account"),
    path("studies/<slug:study>/staff/", include(staff)),
]
