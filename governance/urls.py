from governance.apps import GovernanceConfig

urlpatterns = GovernanceConfig.urls()
