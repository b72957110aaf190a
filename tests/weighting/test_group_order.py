"""Groups keep their order, though each item lists only some of them."""

import random

from weighting.group_order import merged

GROUPS = [(variable, str(level)) for variable in ("age", "faith", "region") for level in range(4)]


def test_a_level_that_the_longest_list_lacks_takes_its_place_among_its_variables():
    age, faith = GROUPS[:4], GROUPS[4:8]
    longest = (age[0], age[2], faith[0], faith[1], faith[2])
    assert merged([(age[1], age[2]), longest, (age[3], faith[3])]) == [*age, *faith]


def test_every_group_comes_once_and_beside_the_other_levels_of_its_variable():
    rng = random.Random(1)
    for _ in range(200):
        lists = [tuple(each for each in GROUPS if rng.random() < 0.6) for _ in range(3)]
        found = merged(lists)
        assert sorted(found) == sorted(set().union(*lists))
        variables = [variable for variable, _ in found]
        assert variables == sorted(variables, key=variables.index)
        longest = max(lists, key=len)
        assert [each for each in found if each in longest] == list(longest)
