"""Read the consent texts. These are plain SQL, since nearly every step of joining needs one."""

from studies.models import Study
from surveys import sql
from surveys.models import Consent

_LATEST = "surveys_consent WHERE study_id = %s ORDER BY version DESC LIMIT 1"
# As text, since a number from an address may be too large for the database.
_NUMBERED = "surveys_consent WHERE study_id = %s AND CAST(version AS TEXT) = %s"


def latest(study: Study) -> Consent:
    """Return the newest text of a study that has one, as every study with an open link does."""
    (consent,) = sql.every(Consent, _LATEST, study.pk)
    return consent


def numbered(study: Study, version: int) -> Consent | None:
    """Return one version of a study's text, or None if there is no such version."""
    return next(iter(sql.every(Consent, _NUMBERED, study.pk, str(version))), None)
