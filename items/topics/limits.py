"""Set how long a topic’s name or category may be, wherever it is typed or imported."""

MAX_NAME_LENGTH = 200
