from django.urls import include, path

from governance.sample import views

for_staff = [
    path("", views.preview, name="release-sample"),
    path("<str:token>/", views.preview_item, name="release-item"),
    path("<str:token>/chart.svg", views.preview_chart, name="release-chart"),
]
for_anyone = [
    path("", views.sample, name="public-sample"),
    path("<str:token>/", views.item, name="public-item"),
    path("<str:token>/chart.svg", views.chart, name="public-chart"),
]

urlpatterns = [
    path("studies/<slug:study>/governance/releases/<int:release_id>/sample/", include(for_staff)),
    path("benchmarks/<slug:study>/releases/<int:version>/sample/", include(for_anyone)),
]
