from django.urls import include, path

from scoring.runs import approval_views, views

runs = [
    path("", views.runs, name="scoring"),
    path("new/", views.new, name="scoring-new"),
    path("compare/", views.compare, name="scoring-compare"),
    path("thresholds/", views.thresholds, name="scoring-thresholds"),
    path("<int:number>/", views.run, name="scoring-run"),
    path("<int:number>/resume/", views.resume, name="scoring-resume"),
    path("<int:number>/rescore/", views.rescore, name="scoring-rescore"),
    path("<int:number>/report/", views.report, name="scoring-report"),
    path("<int:number>/report/public/", views.report, {"is_public": True}, "scoring-preview"),
    path("<int:number>/files/<str:name>", views.download, name="scoring-download"),
]
approvals = [
    path("", approval_views.endpoints, name="endpoint-approvals"),
    path("<int:endpoint_id>/approve/", approval_views.approve, name="endpoint-approve"),
    path("<int:endpoint_id>/revoke/", approval_views.revoke, name="endpoint-revoke"),
]

urlpatterns = [
    path("studies/<slug:study>/scoring/", include(runs)),
    path("studies/<slug:study>/governance/endpoints/", include(approvals)),
]
