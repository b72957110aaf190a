"""Define the refusals of a respondent.

Each holds the key of a phrase, so that it can be said in their language.
"""

from studies.errors import Refused


class TurnedDown(Refused):
    """Refuse a respondent, with the key of a phrase and an HTTP status."""

    def __init__(self, phrase: str, status: int = 409) -> None:
        super().__init__(phrase)
        self.phrase, self.status = phrase, status


class NotNow(TurnedDown):
    """Refuse answers that might be stored later, so that the phone keeps them."""


class UnknownBlock(NotNow):
    """Refuse a block that the database lacks, or whose token this site's key did not sign."""

    def __init__(self, block_id: int) -> None:
        super().__init__("block_unknown")
        self.block_id = block_id


class TooManyTicks(TurnedDown):
    """Keep a plain form's block open, since a question has more ticks than it asks for."""

    def __init__(self) -> None:
        super().__init__("too_many_ticks", 400)
