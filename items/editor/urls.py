from django.urls import path

from items.editor import views

urlpatterns = [
    path("items/write/", views.write, name="item-write"),
    path("items/write/<slug:kind>/", views.write, name="item-write"),
]
