"""Choose the way in which a study's wordings are compared."""

from pathlib import Path

from django.conf import settings

from items.similar.models import Method
from items.wording import is_english
from llms import embeddings
from studies.models import Study

# docs/figures.md gives the measurements behind these.
THRESHOLDS = {Method.MEANING: 0.80, Method.SPELLING: 0.70}


def model_folder() -> Path:
    return embeddings.folder(settings.CIVIQ_HOME)


def model_suits(study: Study) -> bool:
    """Tell whether the embedding model can read the study's items. It knows only English."""
    return is_english(study.language)


def best_for(study: Study) -> Method:
    """Return the method by meaning where the model suits and is at hand, or else by spelling."""
    has_model = model_suits(study) and embeddings.is_in(model_folder())
    return Method.MEANING if has_model else Method.SPELLING
