from django.urls import path

from items.bank import table_views, views
from items.bank.bulk_actions import ACTIONS

urlpatterns = [
    path("items/", views.bank, name="bank"),
    path("items/import/", table_views.import_table, name="items-import"),
    path("items/import/template.<slug:suffix>", table_views.template, name="items-template"),
    path("items/export/", table_views.export_table, name="items-export"),
    *(path(f"items/{each.name}/", views.page_for(each), name=each.url_name) for each in ACTIONS),
]
