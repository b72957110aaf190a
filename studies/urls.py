from django.contrib.auth.views import LogoutView
from django.urls import include, path

from studies import views
from studies.access import outside_studies
from studies.accounts import token_views
from studies.accounts.second_factor import views as second_factor
from studies.accounts.sign_in import ChangePassword, SignIn
from studies.audit_trail import views as audit_trail_views
from studies.closing import views as closing_views
from studies.home.views import home
from studies.jobs import views as job_views
from studies.mail.views import site_mail, study_mail

in_study = [
    path("", home, name="home"),
    path("staff/second-factor/", second_factor.require, name="second-factor-require"),
    path("names/", views.names, name="names"),
    path("search/", include("studies.search.urls")),
    path("closing/", closing_views.close, name="closing"),
    path("audit-trail/", audit_trail_views.trail, name="audit-trail"),
    path("audit-trail/export/", audit_trail_views.download, name="audit-export"),
    path("mail/", study_mail, name="mail"),
    path("jobs/", job_views.job_list, name="jobs"),
    path("jobs/<int:job_id>/", job_views.job, name="job"),
    path("jobs/<int:job_id>/cancel/", job_views.cancel, name="job-cancel"),
    path("jobs/<int:job_id>/resume/", job_views.resume, name="job-resume"),
]

urlpatterns = [
    path("", views.front, name="front"),
    path("sign-in/", outside_studies(SignIn.as_view()), name="sign-in"),
    path("sign-out/", outside_studies(LogoutView.as_view()), name="sign-out"),
    path("password/", outside_studies(ChangePassword.as_view()), name="password"),
    path("second-factor/", second_factor.settings, name="second-factor"),
    path("sign-in/code/", second_factor.give_code, name="second-factor-code"),
    path("account/tokens/", token_views.token_list, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", token_views.revoke, name="revoke-token"),
    path("mail/", site_mail, name="site-mail"),
    path("", include("studies.accounts.urls")),
    path("studies/<slug:study>/", include(in_study)),
]
