"""Run the `civiq` command, for `python -m civiq`."""

from civiq.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
