from django.urls import path

from weighting.analysis import views

WAVE = "analysis/<slug:wave>"

urlpatterns = [
    path("analysis/", views.findings, name="analysis"),
    path(f"{WAVE}/", views.findings, name="analysis-wave"),
    path(f"{WAVE}/start/", views.start, name="analysis-start"),
    path(f"{WAVE}/<int:item_id>/", views.finding, name="analysis-item"),
    path(f"{WAVE}/<int:item_id>/send-back/", views.send_back, name="analysis-send-back"),
]
