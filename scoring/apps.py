from studies.parts import PartedConfig


class ScoringConfig(PartedConfig):
    default = True
    name = "scoring"
    parts = ("runs", "board", "uploads", "stories", "codebooks", "judging")
