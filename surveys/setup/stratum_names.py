"""Say what a stratum may be called. Presets read this too, so it imports no Django."""

PATTERN = r"^[a-z][a-z0-9_]{0,49}$"
# Exports use these names for columns of their own.
RESERVED = {
    "respondent_id",
    "base_weight",
    "excluded",
    "simulated",
    "link",
    "event",
    "consent",
    "probability",
    "not_asked",
}
