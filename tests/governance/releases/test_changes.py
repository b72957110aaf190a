from collections import defaultdict

from governance.releases import changes


def test_an_item_that_loses_its_figures_is_listed_apart_from_one_whose_shares_move():
    def records(**shares):
        return [defaultdict(list, item_id=name, shares=each) for name, each in shares.items()]

    before, after = records(a=[0.4, 0.6], b=[0.5, 0.5]), records(a=[0.3, 0.7], b=None)
    listed = {name: ids for name, _, ids in changes.lists(before, after, [], []) if ids}
    assert listed == {"With other shares": ["a"], "With their figures now hidden": ["b"]}
