"""Define what a researcher chooses for an export.

The command reads this before Django is set up.
"""

from dataclasses import dataclass

FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "sav": "SPSS", "dta": "Stata"}
SHAPES = {"long": "a row for each answer", "wide": "a row for each respondent"}


@dataclass(frozen=True)
class Choice:
    """Hold the choices for one export.

    Its fields are stored as a job's arguments. `format` is a suffix, and `run` a number.
    """

    format: str = "csv"
    shape: str = "long"
    with_pilot: bool = False
    run: int | None = None

    def __str__(self) -> str:
        return f"{FORMATS[self.format]}, {self.shape}"
