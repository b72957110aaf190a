"""What staff and the public wait for in the paper's study: pages, bulk actions and a release."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.waits import Bench, Row, open_site, timed
from benchmarks.waits.census import PATIENCE

KINDS = {"page": "staff page", "public page": "public page", "API": "API read"}


def rows(bench: Bench) -> Iterator[Row]:
    open_site(bench.paper_home())
    from benchmarks.scale.building import USERNAME
    from benchmarks.scale.pages import MOST_SECONDS
    from benchmarks.waits.census import jobs, requests
    from items.bank import bulk_actions
    from items.page import batches
    from studies.models import Study, User

    study, user = Study.objects.get(), User.objects.get(username=USERNAME)
    recipes = jobs.Recipes(study, user, bench.scratch)
    release, *_ = jobs.run(recipes.propose)
    if release.clock is None:
        raise RuntimeError(f"The release was not made, since {release.note}")
    yield Row("A release’s job, with modelled shares", f"{release.clock:.0f} s")

    recipes.publish()
    waits = requests.Walk(study, user).pages()
    for kind, name in KINDS.items():
        own = sorted((wait for wait in waits if wait.kind == kind), key=lambda wait: wait.cpu)
        yield Row(
            f"The slowest {name} of {len(own)}",
            f"{own[-1].cpu:.2f} s of CPU, for `{own[-1].name.removeprefix('GET ')}`",
            f"the median takes {1000 * median(wait.cpu for wait in own):.0f} ms",
            f"{MOST_SECONDS} s",
            own[-1].cpu < MOST_SECONDS,
        )

    approved = study.items.filter(status="approved").order_by("-pk").values_list("pk", flat=True)
    ids = list(approved[: min(bench.scaled(bulk_actions.MOST_ITEMS), bulk_actions.MOST_ITEMS)])
    reject = timed(partial(bulk_actions.reject, study=study, item_ids=ids, reason="Old", by=user))
    undo = timed(partial(batches.undo, batch=study.batches.latest("pk"), by=user))
    assert reject.result.changed == undo.result.restored == len(ids)
    for work, timing in ((f"Rejecting {len(ids):,} items", reject), ("Undoing that", undo)):
        measure = f"{timing.clock:.1f} s, with {timing.cpu:.1f} s of CPU"
        yield Row(work, measure, goal=f"{PATIENCE} s", is_met=timing.clock < PATIENCE)
