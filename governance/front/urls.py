from django.urls import path

from governance.front import views

urlpatterns = [
    path("benchmarks/<slug:study>/", views.front_page, name="benchmark"),
    path(
        "benchmarks/<slug:study>/releases/<int:version>/report/",
        views.report,
        name="community-report",
    ),
]
