from django.urls import reverse
from django.utils.http import urlencode

from governance.releases import visibility
from studies.models import Study
from surveys.language.reader import PARAMETER
from surveys.respondent import results


@results.finder
def front_page(study: Study, language: str) -> str:
    """Return the address of the front page in a respondent's language, once a release stands."""
    if not visibility.published(study).exists():
        return ""
    query = f"?{urlencode({PARAMETER: language})}" if len(study.languages) > 1 else ""
    return reverse("benchmark", args=[study.slug]) + query
