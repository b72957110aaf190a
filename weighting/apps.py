from studies.parts import PartedConfig


class WeightingConfig(PartedConfig):
    default = True
    name = "weighting"
    parts = ("runs", "analysis", "exports", "outside")
