"""Say who may do what with weights, the item analysis and imported answers."""

from studies.access import rule
from studies.models import Role

WEIGH = rule("weigh answers and read the results", Role.RESEARCHER)

ANALYSE = rule("analyse items", Role.RESEARCHER)
READ = rule("read the item analysis", Role.LEAD, Role.EDITOR, Role.EXPERT, Role.RESEARCHER)
# Whoever may export the answers learns nothing new from a small cell.
SEE_SMALL_CELLS = rule("see figures on few people", Role.RESEARCHER)

IMPORT = rule("import answers", Role.RESEARCHER)
