"""The kinds of item that a model can draft: each has a module, named for it, in `kinds`."""

from importlib import import_module

from items.drafting.steps import Recipe
from items.kind_modules import modules_in
from items.kinds import KINDS

RECIPES: dict[str, Recipe] = {
    kind: import_module(f"items.drafting.kinds.{kind}").RECIPE
    for kind in KINDS
    if kind in modules_in("items.drafting.kinds")
}
