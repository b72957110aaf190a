"""Lines of a public sample with chosen figures, and a release that has them."""

import hashlib
import json

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SHARES = [0.1, 0.2, 0.1, 0.35, 0.25]


def cell(shares=SHARES, size=100, n=200, **more):
    return {"shares": shares, "n": n, "effective_n": float(size), "figures_from": 1, **more}


def group(variable, level, *figures, **more):
    return cell(*figures, variable=variable, level=level, **more)


def modelled(variable, level, shares=SHARES):
    return {
        "variable": variable,
        "level": level,
        "shares": shares,
        "low": [max(round(share - 0.03, 2), 0) for share in shares],
        "high": [round(share + 0.03, 2) for share in shares],
        "figures_from": 1,
    }


def line(item_id="V1", options=AGREEMENT, shares=SHARES, **more):
    return {
        "item_id": item_id,
        "kind": "value",
        "topic": "The harbour",
        "text": "The harbour should be dredged.",
        "options": options,
        "answer": None,
        "details": None,
        "translations": [],
        "subgroups": [],
        **cell(shares, 400, 1000),
        "se": shares and [round((share * (1 - share) / 400) ** 0.5, 2) for share in shares],
        **more,
    }


def fill(release, folder, lines):
    """Put these lines in place of the release's sample."""
    text = "".join(json.dumps(each) + "\n" for each in lines).encode()
    (folder / "sample.jsonl").unlink(missing_ok=True)
    (folder / "sample.jsonl").write_bytes(text)
    release.files = release.files | {"sample.jsonl": {"sha256": hashlib.sha256(text).hexdigest()}}
