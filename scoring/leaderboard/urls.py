from django.urls import include, path

from scoring.leaderboard import public_views, staff_views

for_staff = [
    path("", staff_views.choose, name="leaderboard"),
    path("carry-over/", staff_views.carry_over, name="leaderboard-carry"),
    path("<int:number>/publish/", staff_views.publish, name="leaderboard-publish"),
    path("<int:number>/take-down/", staff_views.take_down, name="leaderboard-take-down"),
]
for_anyone = [
    path("", public_views.newest, name="public-leaderboard"),
    path("<int:version>/", public_views.of_release, name="release-leaderboard"),
    path("<int:version>/leaderboard.csv", public_views.as_csv, name="leaderboard-csv"),
    path("<int:version>/leaderboard.json", public_views.as_json, name="leaderboard-json"),
    path("<int:version>/groups/", public_views.of_groups, name="leaderboard-groups"),
    path("<int:version>/groups.csv", public_views.groups_as_csv, name="leaderboard-groups-csv"),
    path("<int:version>/compare/", public_views.compare, name="leaderboard-compare"),
    path("<int:version>/map/", public_views.value_map, name="value-map"),
    path("<int:version>/runs/<int:number>/", public_views.report, name="public-report"),
]

urlpatterns = [
    path("studies/<slug:study>/scoring/leaderboard/", include(for_staff)),
    path("benchmarks/<slug:study>/leaderboard/", include(for_anyone)),
]
