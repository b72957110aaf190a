"""Set how large and how slow a source may be. See docs/guides/sources.md."""

from tabular.limits import MB

FILE_BYTES = 25 * MB
UNPACKED_BYTES = 100 * MB
CHARACTERS = 1_000_000
PDF_PAGES = 1_000
READING_SECONDS = 60
READING_BYTES = 500 * MB

TITLE_CHARACTERS = 300
OUTLET_CHARACTERS = 200
URL_CHARACTERS = 2_000

FETCH_SECONDS = 30
REDIRECTS = 5

UPLOAD_FILES = 100
TABLE_BYTES = 100 * MB
TABLE_CHARACTERS = 100_000_000
# A table is stored in one transaction, for which respondents' answers have to wait.
TABLE_ROWS = 20_000

LISTINGS = 1_000  # pages of feeds, and sitemaps, in one check of an outlet
OUTLET_ARTICLES = 100_000
SUMMARY_CHARACTERS = 500
CATEGORIES = 20
ROBOTS_BYTES = 512_000
# As with a table, one decision is one transaction.
ARTICLES_AT_ONCE = 10_000
