from scoring.apps import ScoringConfig

urlpatterns = ScoringConfig.urls()
