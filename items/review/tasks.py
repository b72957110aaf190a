"""Register the chore that frees items which wait for someone who has left."""

from items.review import stranded
from studies.jobs.chores import chore

chore(stranded.free_everywhere)
