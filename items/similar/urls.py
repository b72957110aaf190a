from django.urls import path

from items.similar import views

urlpatterns = [
    path("items/similar/", views.pairs, name="similar"),
    path("items/similar/<int:pair_id>/", views.decide, name="similar-decide"),
    path("items/similar/<int:pair_id>/undo/", views.undo_keeping, name="similar-undo"),
    path("items/similar/search/", views.search, name="similar-search"),
    path("items/similar/model/", views.get_model, name="similar-model"),
]
