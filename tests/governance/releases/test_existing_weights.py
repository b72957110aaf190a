"""A run with no targets can be released, and a cap makes it another weighting."""

from dataclasses import replace

from governance.releases import composition
from tests.governance.fixtures import propose_release
from weighting.runs.choices import Choices


def test_existing_weights_are_released_and_a_cap_is_part_of_the_weighting(
    study, staff, covenant, people
):
    choices = Choices(method="existing", subgroups=["age"], modelled=True)
    release = propose_release(study, staff, choices=choices)
    card = "".join(path.read_text() for path in release.folder.glob("*card*.html"))
    assert "Existing weights" in card
    assert "The sample against the population" not in card
    untrimmed = composition.basis_of(release.run).weighting
    release.run.choices = vars(replace(choices, trim=5))
    assert composition.basis_of(release.run).weighting != untrimmed
