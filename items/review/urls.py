from django.urls import path

from items.review import dispute_views, views

REVISION = "items/<int:item_id>/revisions/<int:number>"

urlpatterns = [
    path("review/", views.review, name="review"),
    path("review/ahead/", views.draw_ahead, name="review-ahead"),
    path("review/claims/", views.renew_claims, name="review-claims"),
    path("review/unskip/", views.unskip, name="review-unskip"),
    path("review/previous/<int:step_id>/", views.previous, name="review-previous"),
    path("review/undo/<int:step_id>/", views.undo_step, name="step-undo"),
    path("review/disputes/", dispute_views.disputes, name="disputes"),
    path("review/disputes/release/<int:user_id>/", dispute_views.release, name="review-release"),
    path(f"{REVISION}/decide/", views.decide, name="item-decide"),
    path(f"{REVISION}/hints/", views.live_hints, name="item-hints"),
    path(f"{REVISION}/settle/", dispute_views.settle, name="item-settle"),
]
