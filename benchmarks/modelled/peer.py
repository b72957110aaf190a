"""The modelled shares beside MRP in lme4, which is slow and so fits only the first items."""

import subprocess
from pathlib import Path

from benchmarks.modelled.surveys import SHARED, deal, judge, read, weigh

PEER_ITEMS = 60


def run(scratch: Path) -> bool:
    deal(scratch)
    items = read(scratch / "items.csv").item_id
    ours = weigh(scratch)[0] / len(items)
    script = ["Rscript", SHARED / "prototypes/mrp_lme4.R", scratch, str(PEER_ITEMS)]
    theirs = float(subprocess.check_output(script, text=True).split()[0])
    truth = read(scratch / "truth.csv")
    truth[truth.item_id.isin(items[:PEER_ITEMS])].to_csv(scratch / "truth.csv", index=False)
    error, peer_error = (
        judge(scratch, scratch / name)["small"]["mse"] for name in ("out/modelled.csv", "lme4.csv")
    )
    print(f"Small groups' squared error: {error} against {peer_error} ({error / peer_error:.2f})")
    print(f"CPU an item: {ours * 1000:.1f} ms against {theirs:.2f} s (1/{theirs / ours:.0f})")
    return error < peer_error / 2 and ours < theirs / 100
