from studies.parts import PartedConfig


class ItemsConfig(PartedConfig):
    default = True
    name = "items"
    parts = (
        "topics",
        "sources",
        "drafting",
        "dilemmas",
        "stories",
        "writing",
        "review",
        "hints",
        "similar",
        "crossgroup",
        "oversight",
        "translations",
        "bank",
    )
