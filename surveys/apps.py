from studies.parts import PartedConfig


class SurveysConfig(PartedConfig):
    default = True
    name = "surveys"
    parts = ("dashboard", "setup", "language", "sampling", "quality", "assignment", "closing")
