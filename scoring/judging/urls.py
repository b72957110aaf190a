from django.urls import path

from scoring.judging import views

VERDICTS = "studies/<slug:study>/scoring/<int:number>/verdicts/"

urlpatterns = [
    path(VERDICTS, views.verdicts, name="verdicts"),
    path(f"{VERDICTS}<int:position>/", views.mark, name="verdict-mark"),
    path(f"{VERDICTS}<int:position>/undo/", views.unmark, name="verdict-undo"),
]
