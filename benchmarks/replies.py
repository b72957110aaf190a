"""How often the reader of replies is wrong, how often it gives up, and how fast it is.

    python benchmarks/replies.py LABELLED [--options LABEL ...] [--show]

LABELLED is a CSV file with the columns `reply` and `option`. The option is the number that the
reply clearly chooses, or blank if it chooses none. Times are CPU times.
"""

import argparse
import csv
import time
from pathlib import Path

from llms.replies.choice import read_reply

AGREEMENT = ("Strongly disagree", "Disagree", "Agree", "Strongly agree")
# Replies that make a careless pattern backtrack, when they are repeated.
REPEATED = ("(1) Agree\n", "I would label ", "Answer: ", "I am ", "<think>", "{", "$", " ", "- ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--options", nargs="+", default=AGREEMENT, metavar="LABEL")
    parser.add_argument("--show", action="store_true", help="print each misread or unread reply")
    args = parser.parse_args()
    with args.labelled.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    if not rows or not {"reply", "option"} <= rows[0].keys():
        parser.error(f"{args.labelled} needs rows with the columns reply and option.")
    meant = [int(row["option"]) if row["option"].strip() else None for row in rows]

    started = time.process_time()
    readings = [read_reply(row["reply"], args.options) for row in rows]
    seconds = time.process_time() - started

    misread = unread = 0
    for row, option, reading in zip(rows, meant, readings, strict=True):
        if reading.option == option:
            continue
        misread += reading.option is not None
        unread += reading.option is None
        if args.show:
            print(f"Meant {option}, read {reading.option or reading.status}: {row['reply']!r}\n")
    clear = len(rows) - meant.count(None)
    print(f"Misread: {misread} of {len(rows)} replies")
    print(f"Unread: {unread} of {clear} clear answers ({unread / max(clear, 1):.1%})")
    print(f"Time: {seconds / len(rows) * 100_000:.0f} s for 100,000 such replies")
    growth = max(_seconds(piece * 8000) / _seconds(piece * 2000) for piece in REPEATED)
    print(f"Growth: a reply 4 times as long takes at most {growth:.1f} times as long")


def _seconds(reply: str) -> float:
    started = time.process_time()
    read_reply(reply, AGREEMENT)
    return time.process_time() - started


if __name__ == "__main__":
    main()
