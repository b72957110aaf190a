from django.urls import path

from weighting.runs import views

urlpatterns = [
    path("", views.runs, name="weighting"),
    path("start/", views.start, name="weighting-start"),
    path("new/", views.set_up, name="weighting-new"),
    path("compare/", views.compare, name="weighting-compare"),
    path("<int:run_id>/", views.run, name="weighting-run"),
    path("<int:run_id>/again/", views.set_up, name="weighting-again"),
    path("<int:run_id>/report/", views.report, name="weighting-report"),
    path("<int:run_id>/files/<str:name>", views.download, name="weighting-download"),
]
