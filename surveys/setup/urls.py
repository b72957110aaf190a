from django.urls import include, path

from surveys.models import Wave
from surveys.setup.views import consent, dif_audit, links, preview, settings, strata, waves, welcome

# These mirror the respondent's addresses, which the templates build from `home`.
PREVIEW = [
    path("", preview.welcome, name="preview"),
    path("consent/<int:version>/", preview.consent),
    path("about-you/", preview.demographics),
    path("blocks/", preview.block, name="preview-block"),
    path("items/<int:item_id>/", preview.item, name="preview-item"),
    path("save/", preview.fixed, {"page": "thanks"}),
    path("your-data/", preview.fixed, {"page": "own_data"}),
    path("recover/", preview.fixed, {"page": "recover"}),
    path("withdraw/", preview.withdraw),
    path("leave/", preview.leave),
    path("signal/", preview.signal),
]
LINK = [
    path("", links.show, name="link"),
    path("edit/", links.edit, name="link-edit"),
    path("pause/", links.pause, {"is_paused": True}, name="link-pause"),
    path("resume/", links.pause, {"is_paused": False}, name="link-resume"),
    path("exclude/", links.exclude, {"is_excluded": True}, name="link-exclude"),
    path("restore/", links.exclude, {"is_excluded": False}, name="link-restore"),
    path("poster/", links.poster, name="link-poster"),
    path("poster/edit/", links.reword, name="link-poster-edit"),
]

urlpatterns = [
    path("waves/", waves.overview, name="waves"),
    path("waves/add/", waves.add, name="wave-add"),
    path("waves/<int:pk>/open/", waves.switch, {"state": Wave.State.OPEN}, name="wave-open"),
    path("waves/<int:pk>/pause/", waves.switch, {"state": Wave.State.PAUSED}, name="wave-pause"),
    path("waves/<int:pk>/close/", waves.close, name="wave-close"),
    path("waves/preview/", preview.start, name="preview-start"),
    path("waves/preview/<slug:language>/", include(PREVIEW)),
    path("waves/events/add/", waves.event, name="event-add"),
    path("waves/events/<int:pk>/", waves.event, name="event-edit"),
    path("waves/links/add/", links.add, name="link-add"),
    path("waves/links/<int:pk>/", include(LINK)),
    path("welcome/", welcome.edit, name="survey-welcome"),
    path("consent/", consent.overview, name="consent"),
    path("consent/<int:version>/", consent.overview, name="consent-version"),
    path("consent/new/", consent.publish, name="consent-publish"),
    path("consent/approvals/", consent.record_approval, name="ethics-record"),
    path("strata/", strata.overview, name="strata"),
    path("strata/add/", strata.edit, name="stratum-add"),
    path("strata/<int:pk>/", strata.edit, name="stratum"),
    path("strata/<int:pk>/move/", strata.move, name="stratum-move"),
    path("strata/<int:pk>/remove/", strata.remove, name="stratum-remove"),
    path("audit/", dif_audit.overview, name="dif-audit"),
    path("audit/<int:pk>/add/", dif_audit.switch, {"is_audited": True}, name="dif-audit-add"),
    path(
        "audit/<int:pk>/remove/", dif_audit.switch, {"is_audited": False}, name="dif-audit-remove"
    ),
    path("settings/", settings.edit, name="survey-settings"),
]
