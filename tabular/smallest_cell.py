"""Set the fewest people on whom a figure may rest before it is shown or released.

The limit holds for a cell of a release and the scores against it, for the item analysis that
editors read, for the attitudes that stories draw on, and for a codebook's groups of writers.
Releases and analyses that are already stored keep the cells that they have.
"""

SMALLEST_CELL = 30
# A modelled figure rests on all of a group's respondents, whether or not they saw the item.
SMALLEST_MODELLED_GROUP = 50
# A measured cell, less the modelled one, is the sum of a few people's own departures. Each one
# tells a little of each of them, so beside modelled figures a release shows only large ones.
SMALLEST_BESIDE_MODELLED = 150
