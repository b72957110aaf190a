from django.urls import include, path

from scoring.uploads import kits, views

uploads = [
    path("", views.upload, name="upload-replies"),
    path(kits.PROMPTS, views.kit, {"name": kits.PROMPTS}, "release-prompts"),
    path(kits.INSPECT, views.kit, {"name": kits.INSPECT}, "release-inspect-task"),
    path("<int:number>/", views.result, name="own-upload"),
    path("<int:number>/report/", views.result, {"is_report": True}, "own-upload-report"),
]

urlpatterns = [
    path("benchmarks/<slug:study>/leaderboard/<int:version>/uploads/", include(uploads)),
]
