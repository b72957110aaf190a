from django.urls import include, path

from governance.register import views

staff = [
    path("", views.reports, name="misuse-reports"),
    path("<int:report_id>/", views.report, name="misuse-report"),
]

urlpatterns = [
    path("benchmarks/<slug:study>/register/", views.register, name="register"),
    path("benchmarks/<slug:study>/misuse/", views.report_misuse, name="report-misuse"),
    path("studies/<slug:study>/governance/misuse/", include(staff)),
]
