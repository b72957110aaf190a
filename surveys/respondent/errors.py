"""Why a respondent was refused, as the key of a phrase so that it can be said in their language."""

from studies.errors import Refused


class TurnedDown(Refused):
    def __init__(self, phrase: str, status: int = 409) -> None:
        super().__init__(phrase)
        self.phrase, self.status = phrase, status


class NotNow(TurnedDown):
    """Answers cannot be stored as things stand, but might be later, so the phone keeps them."""


class UnknownBlock(NotNow):
    """The database has no such block, or the site's key is not the one that signed its token."""

    def __init__(self, block_id: int) -> None:
        super().__init__("block_unknown")
        self.block_id = block_id
