from weighting.apps import WeightingConfig

urlpatterns = WeightingConfig.urls()
