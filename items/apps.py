from studies.parts import PartedConfig


class ItemsConfig(PartedConfig):
    default = True
    name = "items"
    parts = {
        "topics": "models panels tasks urls",
        "sources": "models panels tasks urls",
        "drafting": "models panels tasks urls",
        "dilemmas": "models panels urls",
        "stories": "models panels urls",
        "editor": "panels urls",
        "review": "models panels tasks receivers urls",
        "page": "models urls",
        "similar": "models panels tasks receivers urls",
        "crossgroup": "models panels tasks urls",
        "oversight": "models panels urls",
        "translations": "models panels urls",
        "bank": "models panels tasks receivers urls",
    }
