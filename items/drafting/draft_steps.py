"""Define the steps whose replies become drafts."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

from items.drafting.models import Run, Unit
from items.drafting.steps import Kept, Step
from items.drafting.usable_wordings import KnownTexts, sift
from items.models import Item
from items.new_items import NewItem, add_items
from items.wording import Wording
from llms.client import Reply
from studies.models import Study


@dataclass(frozen=True, kw_only=True)
class Writing(Step):
    @abstractmethod
    def wording(self, study: Study, draft: Any) -> Wording:
        """Return the wording of one item in a reply, or raise Unusable."""

    def filed(self, new: NewItem, place: int) -> NewItem:
        """Return the draft with whatever else is known of it. `place` counts its unit's drafts."""
        return new

    def after(self, item: Item) -> list[Step]:
        return []

    def keep(self, reply: Reply, unit: Unit, run: Run, known: KnownTexts) -> Kept:
        known.catch_up()
        sifted = sift(
            reply,
            wanted=self.asked(reply.request),
            known=known,
            word=lambda draft: self.wording(run.study, draft),
        )
        model = reply.model or unit.model
        blank = NewItem(
            unit.kind,
            Wording("", ()),
            topic=unit.topic,
            source=unit.source,
            model=model,
            prompt_version=unit.prompt_version,
            provenance=f"Model-written by {model}",
        )
        new = [
            self.filed(replace(blank, wording=wording), place)
            for place, wording in enumerate(sifted.wordings, start=unit.drafts)
        ]
        items = add_items(study=run.study, new=new, by=run.job.started_by) if new else []
        return Kept(
            count=len(items),
            faults=sifted.faults,
            drafts=items,
            texts=[*(wording.text for wording in sifted.wordings), *sifted.repeats],
            next_steps=[step for item in items for step in self.after(item)],
        )

    def give_up(self, unit: Unit, run: Run) -> None:
        run.shortfall += self.share - unit.drafts
