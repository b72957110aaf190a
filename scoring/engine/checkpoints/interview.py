"""Get one checkpoint's answers: a choice from its probabilities, and the rest by generating."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

from llms.cache import kept_of, reply_from
from llms.chat import Reply, Request
from llms.local import chat, generation, options
from llms.local.checkpoint import Checkpoint
from llms.local.errors import CheckpointError, PromptTooLong
from scoring.engine.checkpoints.journal import Journal
from scoring.engine.exchanges import Exchange
from scoring.engine.further import is_unread, second_prompt
from scoring.engine.protocol import Call, Protocol
from scoring.engine.readings import likeliest
from scoring.engine.runner import request_for
from tabular.messages import quoted
from weighting.dataset import DatasetItem

# Hears a stage's name, and how many of its prompts are done out of how many.
Progress = Callable[[str, int, int], None]
# JSON has no infinity, so this stands for the logarithm of a probability of 0.
_NEVER = -1e30


class Interview:
    """An interview puts calls to one checkpoint, and counts in `usage` what they took."""

    def __init__(
        self, checkpoint: Checkpoint, protocol: Protocol, journal: Journal, progress: Progress
    ) -> None:
        self.usage = Counter[str]()
        self._checkpoint, self._protocol = checkpoint, protocol
        self._journal, self._progress = journal, progress

    def answer(self, calls: Sequence[Call], items: Mapping[str, DatasetItem]) -> list[Call]:
        """Return the calls in their order, each with its answer."""
        exchanges = [
            Exchange(call, items[call.item_id], request_for(call, self._protocol))
            for call in calls
            if not call.labels
        ]
        # A prompt that is too long to write on should show before the choices take their time.
        with _naming([each.planned for each in exchanges]):
            prompts = [each.request.prompt for each in exchanges]
            chat.encode(self._checkpoint, prompts, system=self._protocol.system, room=1)
        chosen = iter(self._choose([call for call in calls if call.labels]))
        self._write(exchanges)
        written = (each.call for each in exchanges)
        return [next(chosen if call.labels else written) for call in calls]

    def _choose(self, calls: list[Call]) -> list[Call]:
        """Give each call its labels' log-probabilities. Calls with one prompt share one pass."""
        system, places = self._protocol.system, defaultdict(list)
        for place, call in enumerate(calls):
            places[system, call.prompt, call.labels].append(place)

        def settle(question: tuple[str, str, tuple[str, ...]], found: Sequence[float]) -> None:
            reply, logprobs = f"({question[2][likeliest(found)]})", tuple(found)
            for place in places[question]:
                calls[place] = replace(calls[place], reply=reply, label_logprobs=logprobs)

        due = []
        for question in places:
            if kept := self._journal.read(question):
                settle(question, kept)
            else:
                due.append(question)
        self.usage.update(prompts=len(places), cached=len(places) - len(due))
        if not due:
            return calls
        _, prompts, labels = zip(*due, strict=True)
        self._progress("Reading options", len(places) - len(due), len(places))
        with _naming([calls[places[question][0]] for question in due]):
            passes = options.option_logprobs(self._checkpoint, prompts, labels, system=system)
            for done, (index, logprobs) in enumerate(passes, len(places) - len(due) + 1):
                found = self._checked(logprobs.tolist())
                self._journal.write(due[index], found)
                settle(due[index], found)
                self._progress("Reading options", done, len(places))
        return calls

    def _checked(self, logprobs: list[float]) -> list[float]:
        """Weights that have diverged would otherwise be scored as always choosing option 1."""
        if any(map(math.isnan, logprobs)):
            raise CheckpointError(
                f"{self._checkpoint.name} gives probabilities that are not numbers; its weights "
                f"may have diverged, or may overflow in {self._checkpoint.precision}."
            )
        return [max(each, _NEVER) for each in logprobs]

    def _write(self, exchanges: Sequence[Exchange]) -> None:
        """Generate each reply, and as with a server ask once more where one cannot be read."""
        self._generate("Writing", {each: each.request for each in exchanges})
        if self._protocol.ask_once:
            return
        seconds = {
            each: each.second_request()
            for each in exchanges
            if second_prompt(each.planned) and each.tries[-1].text.strip()
            if is_unread(each.call, each.item)
        }
        fitting = {each: request for each, request in seconds.items() if self._fits(request)}
        self._generate("Asking again", fitting)

    def _fits(self, request: Request) -> bool:
        turns = [*request.earlier[0], request.prompt]
        try:
            chat.encode(self._checkpoint, [turns], system=request.system, room=1)
        except PromptTooLong:
            return False
        return True

    def _generate(self, stage: str, requests: Mapping[Exchange, Request]) -> None:
        by_id = {request.id: exchange for exchange, request in requests.items()}
        for done, reply in enumerate(self._replies(stage, list(requests.values())), 1):
            by_id[reply.request.id].add(reply)
            self.usage.update(
                prompts=1, cached=reply.cached, written_tokens=reply.completion_tokens
            )
            self._progress(stage, done, len(requests))

    def _replies(self, stage: str, requests: Sequence[Request]) -> Iterator[Reply]:
        due = []
        for request in requests:
            if kept := self._journal.read(asdict(request)):
                yield reply_from(request, kept)
            else:
                due.append(request)
        if due:
            self._progress(stage, len(requests) - len(due), len(requests))
            for reply in generation.generate(self._checkpoint, due):
                self._journal.write(asdict(reply.request), kept_of(reply))
                yield reply


@contextmanager
def _naming(calls: Sequence[Call]) -> Iterator[None]:
    """Say which item's prompt it is that is too long."""
    try:
        yield
    except PromptTooLong as error:
        item, said = quoted(calls[error.index].item_id), str(error)
        raise PromptTooLong(f"On item {item}, {said[0].lower()}{said[1:]}", error.index) from None
