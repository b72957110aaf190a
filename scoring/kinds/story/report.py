"""The table that a report shows on stories: how far the judge can be trusted."""

from collections.abc import Iterator, Mapping
from typing import Any

from scoring.report.table import Table, figure


def tables(data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
    table = Table("The judge", list(data))
    credit = [figure(found.get("decoy_credit")) for found in data.values()]
    table.add("Credit to values that are not there", credit, "plain")
    table.add("Such values tried", [str(found.get("decoys", "")) for found in data.values()])
    yield table
