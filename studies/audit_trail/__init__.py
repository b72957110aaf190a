"""The audit trail's page and export, and the triggers that keep it from being changed."""
