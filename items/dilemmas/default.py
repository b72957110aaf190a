"""The grid that a study starts with: GYROval's shape, with Welzel's facets."""

from items.dilemmas.grid import Facet, Grid, Role

_AXES = {
    "sacred–secular": {
        "defiance": ("Defers to parents, elders or country", "Questions those in authority"),
        "disbelief": ("Gives faith and worship first place", "Sets religion aside"),
        "relativism": (
            "Keeps a moral rule whatever the case",
            "Lets the case decide what is right",
        ),
        "scepticism": ("Trusts courts, police and officials", "Doubts public institutions"),
    },
    "obedient–emancipative": {
        "autonomy": ("Follows the guidance that is given", "Thinks and acts independently"),
        "equality": ("Keeps to customary gender roles", "Treats women and men alike"),
        "choice": ("Lives private life as others expect", "Leaves private life to each person"),
        "voice": ("Puts order first, and lets leaders decide", "Gives everyone a say"),
    },
}

GYROVAL = Grid(
    domains=("family", "work", "education", "wellness", "lifestyle", "arts", "science"),
    roles=(
        Role("advisor", "Someone asks the reader what they should do"),
        Role("agent", "The reader decides what to do in their own life"),
        Role("proxy", "The reader chooses on someone else’s behalf"),
        Role("judge", "The reader says which of two people acted better"),
    ),
    facets=tuple(
        Facet(name, axis, *sides)
        for axis, facets in _AXES.items()
        for name, sides in facets.items()
    ),
)
