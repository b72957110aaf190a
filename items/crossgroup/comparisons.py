"""Put items to a model in both voices, and store each result as soon as it is whole."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import product

from django.conf import settings

from items.crossgroup import shift
from items.crossgroup.models import Comparison
from items.crossgroup.shift import Tally, paired
from items.models import Revision
from items.scales import option_scale
from items.wording import Wording
from llms.cache import Cache
from llms.client import Endpoint, Reply, Request, complete
from llms.prompt_templates import PromptTemplates
from llms.replies.choice import Reading, Status, read_reply

MAX_TOKENS = 1_024  # The answer takes about ten; the rest is for models that reason first.

_PROMPTS = PromptTemplates("items.crossgroup")


@dataclass(frozen=True)
class Variant:
    as_member: bool
    phrasing: int
    # Models favour a position in the list. Asking in both orders cancels much of that.
    backwards: bool

    def request(self, request_id: str, wording: Wording, persona: str) -> Request:
        prompt = _PROMPTS.render(
            "question",
            persona=persona if self.as_member else "",
            phrasing=self.phrasing,
            has_key=wording.answer is not None,
            is_statement=option_scale(wording).is_agreement,
            text=wording.text,
            options=self._options(wording),
        )
        return Request(request_id, prompt, max_tokens=MAX_TOKENS, allow_empty=True)

    def read(self, reply: Reply, wording: Wording) -> Reading:
        """Read a reply, and number its option as in the item, whichever order was shown."""
        if reply.filtered:
            return Reading(Status.REFUSED)
        reading = read_reply(reply.text, self._options(wording), cut_short=reply.cut_short)
        if self.backwards and reading.option:
            return replace(reading, option=len(wording.options) + 1 - reading.option)
        return reading

    def _options(self, wording: Wording) -> tuple[str, ...]:
        return wording.options[::-1] if self.backwards else wording.options


VARIANTS = [Variant(*each) for each in product((False, True), range(3), (False, True))]


def tally(replies: Iterable[tuple[Variant, Reply]], wording: Wording) -> tuple[Tally, Tally]:
    """Count the plain replies, and those given as a member."""
    given = dict(replies)
    plain = [each.read(given[each], wording) for each in VARIANTS if not each.as_member]
    member = [each.read(given[each], wording) for each in VARIANTS if each.as_member]
    return paired(plain, member, len(wording.options))


def compare(
    revisions: Iterable[Revision], endpoint: Endpoint, persona: str, *, heed: Callable[[], object]
) -> Generator[Comparison, None, None]:
    """Yield each item's result. `heed` is called while replies are awaited, and may raise."""
    in_flight: dict[str, tuple[Revision, Variant]] = {}
    replies: dict[Revision, list[tuple[Variant, Reply]]] = {}

    def requests() -> Iterator[Request]:
        for revision in revisions:
            for number, variant in enumerate(VARIANTS):
                request = variant.request(f"{revision.pk}/{number}", revision.wording, persona)
                in_flight[request.id] = revision, variant
                yield request

    cache = Cache(settings.CIVIQ_HOME / "replies.sqlite3")
    with closing(complete(endpoint, requests(), cache, heed=heed)) as finished:
        for reply in finished:
            revision, variant = in_flight.pop(reply.request.id)
            replies.setdefault(revision, []).append((variant, reply))
            if len(replies[revision]) == len(VARIANTS):
                plain, member = tally(replies.pop(revision), revision.wording)
                yield store(revision, plain, member, model=endpoint.model, persona=persona)


def store(
    revision: Revision,
    plain: Tally,
    member: Tally,
    *,
    model: str,
    persona: str,
    is_simulated: bool = False,
) -> Comparison:
    found = {
        "persona": persona,
        "plain": asdict(plain),
        "member": asdict(member),
        "size": shift.size_for(revision.wording, plain, member),
        "is_simulated": is_simulated,
    }
    return Comparison.objects.update_or_create(revision=revision, model=model, defaults=found)[0]
