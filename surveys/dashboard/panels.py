from studies import navigation
from surveys import access
from surveys.dashboard import views

navigation.add_tab("Dashboard", "survey", section="Fieldwork", rule=access.SEE_SURVEY, order=40)
navigation.panel("surveys/dashboard/panel.html", rule=access.SEE_SURVEY, order=50)(views.overview)
navigation.panel("surveys/dashboard/surge_panel.html", rule=access.SEE_SURVEY, order=1)(
    views.surge_news
)
