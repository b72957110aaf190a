from studies.parts import PartedConfig


class GovernanceConfig(PartedConfig):
    default = True
    name = "governance"
    parts = {
        "covenant": "models panels urls",
        "releases": "models panels tasks receivers urls",
        "findings": "models panels urls",
        "front": "panels urls",
        "sample": "urls",
        "applications": "models panels urls",
        "grants": "models panels tasks receivers urls",
        "register": "models panels urls",
    }
