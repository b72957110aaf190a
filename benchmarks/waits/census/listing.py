"""Take the census at two sizes, and list its work by how long a person waits."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from benchmarks.waits import Bench, in_own_process, open_site
from benchmarks.waits.census import PATIENCE, Wait, commands, untimed
from benchmarks.waits.table import markdown

PARTS = ("jobs", "pages", "commands")
HEADINGS = ("Work", "Kind", "Wait", "CPU", "CPU at a tenth", "Growth", "Progress", "Note")
# Ten times the input may cost this much more, which leaves room for sorting and for noise.
MOST_GROWTH = 15
LEAST_JUDGED = 0.5  # Seconds of CPU, below which a ratio is mostly noise.


def report(bench: Bench, parts: Collection[str]) -> bool:
    """Print the census, and tell whether it found no fault."""
    tenth = in_own_process(take, replace(bench, times=bench.times / 10), parts)
    text, is_sound = listed(in_own_process(take, bench, parts), tenth)
    print(text)
    return is_sound


def take(bench: Bench, parts: Collection[str]) -> list[Wait]:
    """Time the chosen parts on a copy of the paper's study."""
    open_site(bench.paper_home())
    from benchmarks.scale.building import USERNAME
    from benchmarks.waits.census import jobs, requests
    from studies.jobs import KINDS
    from studies.models import Study, User

    study, user = Study.objects.get(), User.objects.get(username=USERNAME)
    (folder := bench.scratch / f"files-{bench.times:g}").mkdir()
    do, waits, done = jobs.Recipes(study, user, folder), [], []
    if "jobs" in parts:
        done += jobs.run(do.weigh, do.export, do.rank, do.find_topics, do.read_answers)
    if "jobs" in parts or "pages" in parts:
        done += jobs.run(do.analyse, do.propose)
        waits.append(requests.publishing(study, user))
        done += jobs.run(do.score, do.show_score)
    if "pages" in parts:
        walk = requests.Walk(study, user)
        walk.open_doors()
        waits += [*walk.pages(), *walk.operations(), *walk.buttons(folder)]
        waits += list(walk.rest(waits))
    if "commands" in parts:
        commands.write_inputs(study, folder)
        home = replace(bench, scratch=folder).paper_home()  # A restore refuses one that is open.
        ran, called = list(commands.run(folder, home)), list(commands.call_functions(folder))
        waits += ran + untimed("command", commands.registered(), _names(ran), commands.UNTIMED)
        waits += called
        waits += untimed(
            "function", commands.documented(), _names(called), commands.UNTIMED_FUNCTIONS
        )
    if "jobs" in parts:
        done += jobs.run(do.import_items)  # It doubles the bank, so it comes last.
        # The demo's model cannot be carried over to so many new items, so one scoring job fails.
        finished = {wait.name for wait in done if wait.clock is not None}
        done = [wait for wait in done if wait.clock is not None or wait.name not in finished]
        waits += done + untimed("job", set(KINDS), _names(done), jobs.UNTIMED)
    return waits


def listed(waits: list[Wait], tenth: list[Wait]) -> tuple[str, bool]:
    """Return the census as Markdown, and whether nothing failed, grew too fast or was silent."""
    small, lines, is_sound = _slowest(tenth), [], not any(w.is_fault for w in (*waits, *tenth))
    for key, wait in _slowest(waits).items():
        before, growth, progress = small.get(key), "", ""
        if before and before.cpu:
            growth = f"{wait.cpu / before.cpu:.1f}"
            if wait.cpu > max(LEAST_JUDGED, MOST_GROWTH * before.cpu):
                growth, is_sound = f"**{growth}**", False
        if wait.clock > PATIENCE:
            progress = wait.progress or "**none**"
            is_sound &= bool(wait.progress)
        seconds = (f"{each:.2f} s" for each in (wait.clock, wait.cpu))
        earlier = f"{before.cpu:.2f} s" if before else ""
        lines.append((f"`{wait.name}`", wait.kind, *seconds, earlier, growth, progress, wait.note))
    reasons = defaultdict(dict)
    for wait in (*(w for w in waits if w.clock is None), *(w for w in tenth if w.is_fault)):
        reason = f"**{wait.note}**" if wait.is_fault else wait.note
        reasons[reason, wait.kind][f"`{wait.name}`"] = None
    left = [(*key, ", ".join(names)) for key, names in sorted(reasons.items())]
    tables = markdown(HEADINGS, lines), markdown(("Not timed, since", "Kind", "Work"), left)
    return "\n\n".join(tables), is_sound


def _slowest(waits: list[Wait]) -> dict[tuple[str, str], Wait]:
    """Keep the longest wait of each piece of work, and put the longest first."""
    found: dict[tuple[str, str], Wait] = {}
    for wait in sorted((w for w in waits if w.clock is not None), key=lambda w: -w.clock):
        found.setdefault((wait.kind, wait.name), wait)
    return found


def _names(waits: list[Wait]) -> set[str]:
    return {wait.name for wait in waits}
