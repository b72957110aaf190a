from django.urls import path

from items.stories import views

urlpatterns = [
    path("items/<int:item_id>/revisions/<int:number>/checks/", views.check, name="story-check")
]
