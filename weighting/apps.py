"""Configure the weighting app and its parts."""

from studies.parts import PartedConfig


class WeightingConfig(PartedConfig):
    default = True
    name = "weighting"
    parts = {
        "runs": "models panels tasks receivers urls",
        "analysis": "models panels tasks urls",
        "exports": "models panels tasks receivers urls",
        "imports": "models panels tasks receivers urls",
    }
