"""Measure how drafting's first calls fit 4,096 tokens, under a real tokenizer and in many scripts.

Usage: python benchmarks/context.py TOKENIZER_JSON [TEXT_FILE...]

The texts are the longer messages of Django's translations, one text a language, and any files.
"""

import gettext
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import django
from tokenizers import Tokenizer

SHORTEST_MESSAGE, SHORTEST_TEXT = 45, 1_500


def translations() -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in sorted(Path(django.__file__).parent.rglob("django.mo")):
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        longer = (said for key, said in catalogue.items() if len(key) > SHORTEST_MESSAGE)
        language = path.parts[-3]
        texts[language] = " ".join([texts.get(language, ""), *longer]).strip()
    return {name: text for name, text in texts.items() if len(text) > SHORTEST_TEXT}


def totals(text: str, tokenizer: Tokenizer) -> Iterator[int]:
    """Yield the tokens of each first call for a source, with its longest reply."""
    from items.drafting.drafts import Draft
    from items.drafting.excerpts import cut
    from items.drafting.kinds.knowledge import Question
    from items.drafting.kinds.prompt import OpenQuestion
    from items.drafting.kinds.value import ValueItem
    from items.drafting.models import Unit
    from items.drafting.source_steps import Part
    from items.sources.models import Source
    from items.topics.models import Topic
    from llms.dialect import turns
    from studies.models import Study

    parts = cut(text)
    unit = Unit(source=Source(title=text[:80], text=text), topic=Topic(name=text[:30]))
    study = Study(community=text[:60], language="en")
    drafts: dict[str, type[Draft]] = {
        "value": ValueItem,
        "knowledge": Question,
        "prompt": OpenQuestion,
    }
    for kind, draft in drafts.items():
        for excerpt in (piece for part in parts for piece in part):
            step = Part(
                kind=kind,
                draft=draft,
                excerpt=excerpt,
                parts=len(parts),
                share=30,
                wanted=30,
                prompt_version="",
                source=0,
                topic=0,
            )
            request = step.request(study, unit)
            sent = tokenizer.encode("\n".join([request.system, *turns(request)]))
            yield len(sent.ids) + request.max_tokens


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "civiq.settings")
    django.setup()
    tokenizer = Tokenizer.from_file(sys.argv[1])
    texts = translations() | {name: Path(name).read_text("utf-8") for name in sys.argv[2:]}
    found = [(total, name) for name, text in texts.items() for total in totals(text, tokenizer)]
    over = sum(total > 4_096 for total, _ in found)
    print(f"{len(found):,} calls for {len(texts)} texts; {over} over; the largest: {max(found)}")


if __name__ == "__main__":
    main()
