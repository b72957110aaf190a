from django.urls import path

from items.translations import screen, views

ONE = "review/translations/<slug:code>/"

urlpatterns = [
    path("review/translations/", views.overview, name="translations"),
    path("review/translations/languages/", views.offer, name="translations-offer"),
    path(
        "review/translations/approvals/<int:translation_id>/undo/",
        screen.undo_approval,
        name="translation-undo",
    ),
    path(ONE, views.listing, name="translations-in"),
    path(f"{ONE}import/", views.import_table, name="translations-import"),
    path(f"{ONE}export/", views.export_table, name="translations-export"),
    path(f"{ONE}next/", screen.onward, name="translation-next"),
    path(f"{ONE}<int:item_id>/", screen.screen, name="translation"),
    path(f"{ONE}<int:after>/next/", screen.onward, name="translation-next"),
]
