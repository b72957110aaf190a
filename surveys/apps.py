from studies.parts import PartedConfig


class SurveysConfig(PartedConfig):
    default = True
    name = "surveys"
    parts = {
        "dashboard": "models panels tasks urls",
        "setup": "models panels urls",
        "groups": "models panels urls",
        "language": "models panels urls",
        "sampling": "models panels urls",
        "quality": "models panels urls",
        "pace": "models tasks",
        "assignment": "models tasks receivers",
        "room": "models",
        "closing": "tasks receivers",
    }
