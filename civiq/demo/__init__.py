"""The demo study: model-written items, and a simulated sample."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
