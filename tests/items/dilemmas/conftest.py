import random
from string import ascii_lowercase

from items.dilemmas.grid import GYROVAL, Cell
from items.dilemmas.rows import Dilemma
from tests.items.drafting.conftest import draft, endpoint, finish, server, start  # noqa: F401

CELL = Cell("family", "advisor", "defiance")


def words(seed, count):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(ascii_lowercase, k=6)) for _ in range(count))


def dilemma(code, cell=CELL, pole=1, **details):
    options = (words(f"{code}a", 5), words(f"{code}b", 5))
    labels = GYROVAL.respelt(cell._asdict()) | {"pole": str(pole)} | details
    return Dilemma(code, words(code, 20), options, labels)


def full_grid():
    """Eight facets to a domain and role, so the slots alternate within each axis."""
    return [dilemma(f"D{n}", cell, n % 2 + 1) for n, cell in enumerate(GYROVAL.cells)]


def row(each):
    options = {"option_1": each.options[0], "option_2": each.options[1]}
    return {"item_id": each.code, "kind": "dilemma", "text": each.text, **options, **each.details}
