"""What `help` says of the public function."""

import inspect
import pydoc
import re

import scoring


def test_help_describes_every_parameter_of_score_and_no_other():
    shown = pydoc.render_doc(scoring.score, renderer=pydoc.plaintext)
    described = re.findall(r"^ {8}(\w+): \S+ \S+", shown, re.MULTILINE)
    assert described == list(inspect.signature(scoring.score).parameters)
    assert "knowledge_threshold: float = 0.7" in shown
