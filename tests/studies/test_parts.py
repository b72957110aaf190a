import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from weighting.apps import WeightingConfig


@pytest.mark.parametrize(
    ("declared", "fault"),
    [
        ({"report": "receivers"}, "weighting.report.receivers is declared, but missing"),
        (
            {"runs": "models panels tasks urls"},
            "weighting.runs.receivers exists, but is not declared",
        ),
    ],
)
def test_a_part_must_have_exactly_the_modules_that_it_declares(monkeypatch, declared, fault):
    monkeypatch.setattr(WeightingConfig, "parts", declared)
    with pytest.raises(ImproperlyConfigured, match=fault):
        apps.get_app_config("weighting").import_models()
