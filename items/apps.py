from studies.parts import PartedConfig


class ItemsConfig(PartedConfig):
    default = True
    name = "items"
    parts = (
        "topics",
        "sources",
        "drafting",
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
