from django.urls import include, path

from civiq.backups import views as backups
from civiq.first_run import views as first_run
from civiq.web.health import health
from surveys.respondent import error_pages, offline_views

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error

urlpatterns = [
    # First, since nearly every request is a respondent's.
    path("join/<slug:link>/", include("surveys.respondent.urls")),
    path("join/worker.js", offline_views.worker, name="join-worker"),
    path("", include("studies.urls")),
    path("health/", health),
    path("set-up/<token>/", first_run.set_up, name="set-up"),
    path("new-study/", first_run.new_study, name="new-study"),
    path("backups/", backups.overview, name="backups"),
    path("endpoints/", include("llms.urls")),
    path("studies/<slug:study>/", include("items.urls")),
    path("studies/<slug:study>/", include("coins.urls")),
    path("studies/<slug:study>/survey/", include("surveys.urls")),
    path("studies/<slug:study>/weighting/", include("weighting.urls")),
    path("", include("governance.urls")),
    path("", include("scoring.urls")),
]
