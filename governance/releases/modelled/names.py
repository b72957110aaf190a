"""Name a released group for readers. Pages use this, so it loads no numerics."""

# The variable and the level that a dataset gives to everyone.
ALL_PEOPLE = ("all", "all")


def name_of(group: tuple[str, str]) -> str:
    """Return a group's name for readers. A named group's variable and level are both its name."""
    variable, level = group
    if group == ALL_PEOPLE:
        return "Everyone"
    return level if variable == level else f"{variable}: {level}"
