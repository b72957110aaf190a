"""Set how large a plan, a frame, a draw and a set of codes may be. See docs/guides/sampling.md."""

# The effective sizes that a survey can be set to want for an item.
LEAST_SIZE, MOST_SIZE = 10, 10_000
FRAME_MB = 100
FRAME_ROWS = 1_000_000
FRAME_SECONDS = 180
STRATA = 200
TICKETS = 100_000
# Drawing a QR code is slow, and is done by the process that also serves respondents.
SLIPS = 240
CODES = 5_000
# Among fewer people than this, one can be singled out.
CROWD = 10
# The usual pace, which plans assume and the welcome promises.
SECONDS_AN_ANSWER = 18
