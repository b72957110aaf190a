from studies.parts import PartedConfig


class ScoringConfig(PartedConfig):
    default = True
    name = "scoring"
    parts = {
        "runs": "models panels tasks receivers urls",
        "board": "panels tasks urls",
        "uploads": "urls",
        "stories": "receivers",
        "codebooks": "models panels tasks urls",
        "judging": "models urls",
    }
