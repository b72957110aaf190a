from django.urls import path

from weighting.imports import upload_views, views

urlpatterns = [
    path("import/", views.imports, name="answer-imports"),
    path("import/<int:pk>/", views.detail, name="answer-import"),
    path("import/<int:pk>/go-on/", views.go_on, name="answer-import-go-on"),
    path("import/<int:pk>/remove/", views.remove, name="answer-import-remove"),
    path("import/uploads/<slug:key>/", upload_views.preview, name="answer-upload"),
    path("import/uploads/<slug:key>/adjust/", upload_views.adjust, name="answer-upload-adjust"),
    path("import/uploads/<slug:key>/confirm/", upload_views.confirm, name="answer-upload-confirm"),
    path("import/uploads/<slug:key>/discard/", upload_views.discard, name="answer-upload-discard"),
]
