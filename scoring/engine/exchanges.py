"""The requests and replies that one call has taken."""

from dataclasses import dataclass, field, replace

from llms.chat import Reply, Request
from scoring.engine.further import second_prompt
from scoring.engine.protocol import Asking, Call
from weighting.dataset import DatasetItem


@dataclass(eq=False)
class Exchange:
    """An exchange holds every reply that was paid for on behalf of one planned call."""

    planned: Call
    item: DatasetItem
    request: Request  # the call's own, with the least room
    tries: list[Reply] = field(default_factory=list)  # each with more room than the one before
    second: Reply | None = None
    set_aside: list[Reply] = field(default_factory=list)  # paid for, and not scored
    is_kept: bool = False  # Some of it dates from before the run last stopped.

    @property
    def replies(self) -> list[Reply]:
        """Return the replies that the call is scored on."""
        return [*self.tries, self.second] if self.second else self.tries

    @property
    def room(self) -> int:
        """Return the limit on tokens of the latest try, or 0 before the first."""
        return self.tries[-1].request.max_tokens if self.tries else 0

    @property
    def call(self) -> Call:
        """Return the call as it stands."""
        if not self.tries:
            return self.planned
        *earlier, last = self.tries
        return replace(
            self.planned,
            reply=last.text,
            reasoning=last.reasoning,
            logprobs=[token.likeliest for token in last.logprobs] if last.logprobs else None,
            cut_short=last.cut_short,
            filtered=last.filtered,
            cut_off=tuple(map(_asking, earlier)),
            second=_asking(self.second) if self.second else None,
        )

    def with_room(self, room: int) -> Request:
        """Return the call's own request, with this limit on tokens."""
        return replace(self.request, max_tokens=room)

    def second_request(self) -> Request:
        """Return the request that goes on from the latest try, and asks for the answer alone."""
        last = self.tries[-1]
        return replace(
            last.request,
            prompt=second_prompt(self.planned),
            earlier=((self.request.prompt, last.text),),
        )

    def add(self, reply: Reply) -> None:
        if reply.request.earlier:
            self.second = reply
        else:
            self.tries.append(reply)

    def start_over(self) -> None:
        """Set the replies aside, so that the call is asked afresh."""
        self.set_aside += self.replies
        self.tries, self.second, self.is_kept = [], None, False


def _asking(reply: Reply) -> Asking:
    return Asking(
        prompt=reply.request.prompt if reply.request.earlier else "",
        max_tokens=reply.request.max_tokens,
        reply=reply.text,
        reasoning=reply.reasoning,
        cut_short=reply.cut_short,
        filtered=reply.filtered,
    )
