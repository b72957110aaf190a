from django.urls import include, path

from governance.grants import staff_views, views

account = [
    path("", views.account, name="account"),
    path("grants/<int:grant_id>/", views.own_grant, name="own-grant"),
    path("grants/<int:grant_id>/report/", views.usage_report, name="usage-report"),
]
staff = [
    path("", staff_views.grants, name="grants"),
    path("downloads/", staff_views.download_log, name="download-log"),
    path("<int:grant_id>/", staff_views.grant, name="grant"),
]

urlpatterns = [
    path("account/", include(account)),
    path("studies/<slug:study>/governance/grants/", include(staff)),
    path(
        "benchmarks/<slug:study>/releases/<int:version>/controlled/<name>",
        views.download,
        name="controlled-file",
    ),
]
