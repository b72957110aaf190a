"""Reuse the replies of an earlier run, each only for exactly the same prompt."""

from collections.abc import Hashable, Iterable

from scoring.engine.protocol import Call


def key_of(call: Call) -> Hashable:
    """Return all that tells one asking from another.

    The id keeps samples of one prompt apart, and the order says what a reply of "(2)" means.
    """
    return call.prompt_id, call.prompt, call.order, call.temperature


class Kept:
    """This holds calls that have their replies already."""

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self._by_key = {key_of(call): call for call in calls if call.reply is not None}

    def __contains__(self, call: Call) -> bool:
        return key_of(call) in self._by_key

    def among(self, planned: Iterable[Call]) -> list[Call]:
        """Return those of the planned calls that have a reply here, each with it."""
        # A story's digest may change while one of its prompts does not.
        found = ((self._by_key.get(key_of(call)), call.wording) for call in planned)
        return [kept.but(wording=wording) for kept, wording in found if kept]
