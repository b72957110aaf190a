"""Define the refusal at the desk or the door."""

from studies.errors import Refused


class Declined(Refused):
    """Refuse something at the desk or the door.

    `headline` is shown in large type; `advice` says what to do next.
    """

    def __init__(self, headline: str, advice: str) -> None:
        super().__init__(f"{headline}. {advice}")
        self.headline, self.advice = headline, advice
