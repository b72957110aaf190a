"""Register the chore that brings the erasure record up to date.

A process may have died between writing the database and writing the file.
"""

from studies.jobs.chores import chore
from surveys.closing import erasures

chore(erasures.note_all)
