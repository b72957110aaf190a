from django.urls import path

from surveys.respondent import entry_views, offline_views, own_data_views, save_views, views, wallet
from surveys.room.views import screen

urlpatterns = [
    path("save/", save_views.save, name="join-save"),
    path("keep/", save_views.keep, name="join-keep"),
    path("", views.next_page, name="join"),
    path("signal/", save_views.signal, name="join-signal"),
    path("pack/", offline_views.pack, name="join-pack"),
    path("no-signal/", offline_views.no_signal, name="join-no-signal"),
    path("draft-key/", offline_views.draft_key, name="join-draft-key"),
    path("blocks/", views.another_block, name="join-blocks"),
    path("consent/<int:version>/", entry_views.consent, name="join-consent"),
    path("ticket/", entry_views.ticket, name="join-ticket"),
    path("not-for-you/", entry_views.screened_out, name="join-screened-out"),
    path("about-you/", views.demographics, name="join-demographics"),
    path("your-data/", own_data_views.own_data, name="join-own-data"),
    path("wallet/", wallet.show_wallet, name="join-wallet"),
    path("screen/", screen, name="join-screen"),
    path("recover/", own_data_views.recover, name="join-recover"),
    path("withdraw/", own_data_views.withdraw, name="join-withdraw"),
    path("leave/", own_data_views.leave, name="join-leave"),
]
