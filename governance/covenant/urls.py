from django.urls import include, path

from governance.covenant import views

for_staff = [
    path("", views.overview, name="covenant"),
    path("new/", views.write, name="covenant-write"),
    path("policy/", views.set_policy, name="access-policy"),
]

for_anyone = [
    path("", views.show, name="public-covenant"),
    path("<int:version>/", views.show, name="public-covenant-version"),
    path("<int:version>/covenant.txt", views.download, name="public-covenant-text"),
]

urlpatterns = [
    path("studies/<slug:study>/governance/covenant/", include(for_staff)),
    path("benchmarks/<slug:study>/covenant/", include(for_anyone)),
]
