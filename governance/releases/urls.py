from django.urls import include, path

from governance.releases import public_views, staff_views

for_staff = [
    path("", staff_views.releases, name="releases"),
    path("propose/", staff_views.propose, name="release-propose"),
    path("<int:release_id>/", staff_views.release, name="release"),
    path("<int:release_id>/files/<str:name>", staff_views.file, name="release-file"),
    path("<int:release_id>/publish/", staff_views.publish, name="release-publish"),
    path("<int:release_id>/decline/", staff_views.decline, name="release-decline"),
    path("<int:release_id>/withdraw/", staff_views.withdraw, name="release-withdraw"),
]
for_anyone = [
    path("releases/<int:version>/", public_views.release, name="public-release"),
    path("releases/<int:version>/<str:name>", public_views.file, name="public-file"),
]

urlpatterns = [
    path("studies/<slug:study>/governance/releases/", include(for_staff)),
    path("benchmarks/<slug:study>/", include(for_anyone)),
]
