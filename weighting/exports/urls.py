from django.urls import path

from weighting.exports import views

urlpatterns = [
    path("exports/", views.exports, name="exports"),
    path("exports/<int:export_id>/download/", views.download, name="export-download"),
    path("exports/<int:export_id>/delete/", views.delete, name="export-delete"),
]
