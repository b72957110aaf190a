from studies.parts import PartedConfig


class ScoringConfig(PartedConfig):
    default = True
    name = "scoring"
    parts = {
        "runs": "models panels tasks receivers urls",
        "leaderboard": "panels tasks receivers urls",
        "uploads": "urls",
        "codebooks": "models panels tasks urls",
        "judging": "models urls",
    }
