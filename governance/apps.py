from studies.parts import PartedConfig


class GovernanceConfig(PartedConfig):
    default = True
    name = "governance"
    parts = ("covenant", "releases", "applications", "grants", "register")
