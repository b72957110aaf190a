from django.urls import include, path

from governance.findings import views

of_a_version = [
    path("take-back/", views.take_back, name="findings-take-back"),
    path("approve/", views.approve, name="findings-approve"),
    path("decline/", views.decline, name="findings-decline"),
    path("take-down/", views.take_down, name="findings-take-down"),
    path("undo/<slug:decision>/", views.undo_decision, name="findings-undo"),
]
for_staff = [
    path("", views.findings, name="findings"),
    path("<int:release_id>/", views.findings, name="release-findings"),
    path("<int:release_id>/choose/", views.choose, name="findings-choose"),
    path("<int:release_id>/<int:number>/", include(of_a_version)),
]

urlpatterns = [path("studies/<slug:study>/governance/findings/", include(for_staff))]
