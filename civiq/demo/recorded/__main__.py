"""Keep the run in a folder that `civiq score --out` wrote."""

from argparse import ArgumentParser
from pathlib import Path

from civiq.demo.recorded import keep
from scoring.engine import record

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print(keep(record.load(parser.parse_args().folder)))
