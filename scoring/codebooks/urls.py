from django.urls import include, path

from scoring.codebooks import views

codebooks = [
    path("", views.show, name="codebooks"),
    path("<int:version>/", views.show, name="codebook"),
    path("<int:version>/build/", views.build, name="codebook-build"),
    path("<int:version>/names/", views.rename, name="codebook-rename"),
    path("<int:version>/names/undo/", views.undo_renaming, name="codebook-undo"),
]

urlpatterns = [path("studies/<slug:study>/scoring/codebook/", include(codebooks))]
