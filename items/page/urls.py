from django.urls import path

from items.page import views

urlpatterns = [
    path("items/<int:item_id>/", views.item, name="item"),
]
