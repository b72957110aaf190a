"""Time a newcomer's first waits: building the demo, creating a site, and starting a command."""

import os
import sys
from collections.abc import Iterator
from operator import attrgetter

from benchmarks.waits import Bench, Row, Timing, civiq, run

GOAL = 10  # seconds
REPEATS = 3
LIBRARIES = "import django.db.models, pandas, scipy.stats, sklearn.cluster"


def rows(bench: Bench) -> Iterator[Row]:
    """The demo has one size, so `bench.times` changes nothing here."""

    def at(home: str, *words: str) -> Timing:
        return civiq(*words, env=os.environ | {"CIVIQ_HOME": str(bench.scratch / home)})

    libraries = run(sys.executable, "-c", LIBRARIES)
    built = at("demo", "demo", "--no-serve")
    assert "demo-applicant" in built.result
    yield Row(
        "Building the demo in an empty folder",
        f"{built.clock:.1f} s, and {built.cpu:.1f} s of CPU in two processes",
        f"Importing Django, pandas, SciPy and scikit-learn takes {libraries.clock:.1f} s",
        f"{GOAL} s",
        built.clock <= GOAL,
    )
    yield Row("`civiq demo --no-serve` again", f"{at('demo', 'demo', '--no-serve').clock:.1f} s")
    yield Row("Creating an empty site", f"{at('empty', 'django', 'migrate').clock:.1f} s")

    tries = range(REPEATS)
    ours = min((at("empty", "admin", "list") for _ in tries), key=attrgetter("clock"))
    bare = min(run(sys.executable, "-c", "import django.db.models").clock for _ in tries)
    yield Row(
        "Starting a command that opens the site, `civiq admin list`",
        f"{ours.clock:.2f} s",
        f"Importing Django’s models takes {bare:.2f} s",
    )
