import inspect
import pydoc
import re

import weighting
from weighting.run_options import METHODS


def described(section):
    """Return the entries of one section of `help(weighting.weigh)`, by name."""
    text = pydoc.plaintext.document(weighting.weigh)
    body = re.search(rf"(?ms)^    {section}:\n(.*?)(?=^    \w|\Z)", text)[1]
    return dict(re.findall(r"(?m)^ {8}(\w+): (.+(?:\n {12}.+)*)", body))


def test_help_describes_every_parameter_in_order():
    assert list(described("Args")) == list(inspect.signature(weighting.weigh).parameters)


def test_help_names_every_method():
    assert re.findall(r'"(\w+)"', described("Args")["method"]) == list(METHODS)


def test_help_describes_every_part_of_the_result():
    public = {name for name in vars(weighting.Weighted) if not name.startswith("_")}
    assert set(described("Returns")) == public
    assert all(getattr(weighting.Weighted, name).__doc__ for name in public)
