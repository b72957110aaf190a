from django.urls import path

from items.dilemmas import views

urlpatterns = [
    path("items/dilemmas/", views.coverage, name="dilemmas"),
    path("items/dilemmas/cell/", views.cell, name="dilemma-cell"),
    path("items/dilemmas/audit/", views.audit_page, name="dilemma-audit"),
    path("items/dilemmas/grid/", views.edit, name="dilemma-grid"),
]
