"""Put a dataset's groups in order. Each item lists them in order, but only those that it shows."""

from collections.abc import Iterable, Sequence

Group = tuple[str, str]  # a variable and one of its levels


def merged(lists: Iterable[tuple[Group, ...]]) -> list[Group]:
    """Return every group of these lists once. The longest list has the first say."""
    groups: list[Group] = []
    for listed in sorted(dict.fromkeys(lists), key=len, reverse=True):
        if not set(groups) >= set(listed):
            add(groups, listed)
    return groups


def add(known: list[Group], more: Sequence[Group]) -> None:
    """Add the groups that `known` lacks, each in its place among the levels of its variable."""
    for place, group in reversed(list(enumerate(more))):
        if group not in known:
            later = [each for each in more[place + 1 :] if each[0] == group[0]]
            own = [at for at, each in enumerate(known) if each[0] == group[0]]
            if later:
                known.insert(known.index(later[0]), group)
            elif own:
                known.insert(own[-1] + 1, group)
            else:
                after = [known.index(each) for each in more[place + 1 :]]
                known.insert(min(after, default=len(known)), group)
