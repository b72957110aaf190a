from django.urls import path

from surveys.groups import views

urlpatterns = [
    path("groups/", views.overview, name="groups"),
    path("groups/add/", views.edit, name="group-add"),
    path("groups/<int:pk>/", views.edit, name="group"),
    path("groups/<int:pk>/remove/", views.remove, name="group-remove"),
    path("groups/decisions/", views.decisions, name="group-decisions"),
    path("groups/decisions/<int:pk>/", views.decide, name="group-decide"),
    path("groups/decisions/<int:pk>/undo/", views.take_back, name="group-undo"),
]
