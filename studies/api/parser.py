"""Read a body as a JSON object that is small, shallow, and fit for either database."""

import json
import math
import re
from typing import IO, Any

from rest_framework.parsers import BaseParser

from studies.api.errors import invalid

MOST_DEPTH = 8
MOST_VALUES = 1_000
LARGEST = 2**53 - 1  # Past this, JSON's readers disagree on a whole number.

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = f"The body is nested more than {MOST_DEPTH} levels deep."


class LimitedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[bytes], *_: Any) -> dict[str, Any]:
        try:
            body = json.loads(stream.read().decode())
        except RecursionError:
            raise invalid(_TOO_DEEP) from None
        except json.JSONDecodeError as error:
            raise invalid(f"The body is not JSON: {error}.") from None
        except UnicodeDecodeError:
            raise invalid("The body is not UTF-8.") from None
        except ValueError:
            raise invalid("A number in the body is too long.") from None
        _check(body)
        if not isinstance(body, dict):
            raise invalid("The body must be a JSON object.")
        return body


def _check(body: object) -> None:
    level, left = [body], MOST_VALUES
    for _ in range(MOST_DEPTH):
        holders = [each for each in level if isinstance(each, dict | list)]
        if (left := left - sum(map(len, holders))) < 0:
            raise invalid(f"The body has more than {MOST_VALUES:,} values.")
        level = [part for holder in holders for part in _parts(holder)]
        for each in level:
            if isinstance(each, str) and _UNSTORABLE.search(each):
                raise invalid("A text in the body has a NUL character or half a surrogate pair.")
            if isinstance(each, int | float) and (abs(each) > LARGEST or math.isnan(each)):
                raise invalid(f"A number in the body is not within ±{LARGEST:,}.")
    if any(isinstance(each, dict | list) for each in level):
        raise invalid(_TOO_DEEP)


def _parts(holder: dict[str, Any] | list[Any]) -> list[Any]:
    return [*holder, *holder.values()] if isinstance(holder, dict) else holder
