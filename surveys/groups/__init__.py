"""Named groups, which join levels or cross strata, and their approval for release."""
