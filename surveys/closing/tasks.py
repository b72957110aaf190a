"""Workers bring the record up to date, in case a process died between the database and the file."""

from studies.jobs.chores import chore
from surveys.closing import erasures

chore(erasures.note_all)
