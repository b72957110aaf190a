from django.urls import include, path

urlpatterns = [
    # First, since nearly every request is a respondent's.
    path("join/<slug:link>/", include("surveys.respondent.urls")),
    path("", include("studies.urls")),
    path("endpoints/", include("llms.urls")),
    path("studies/<slug:study>/", include("items.urls")),
    path("studies/<slug:study>/", include("coins.urls")),
    path("studies/<slug:study>/survey/", include("surveys.urls")),
    path("studies/<slug:study>/weighting/", include("weighting.urls")),
    path("", include("governance.urls")),
    path("", include("scoring.urls")),
]
