from django.urls import path

from items.page import views

ITEM = "items/<int:item_id>/"

urlpatterns = [
    path(ITEM, views.item, name="item"),
    *(
        path(f"{ITEM}{name}/", views.view_for(name), name=f"item-page-{name}")
        for name in views.ACTIONS
    ),
    path(f"{ITEM}move/<int:act_id>/undo/", views.undo_move, name="item-move-undo"),
    path("items/bulk/<int:batch_id>/", views.batch, name="batch"),
    path("items/bulk/<int:batch_id>/undo/", views.undo_batch, name="batch-undo"),
]
