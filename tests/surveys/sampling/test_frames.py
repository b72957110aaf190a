import random
from collections import Counter
from itertools import combinations

import pandas as pd
import pytest

from studies.errors import Refused
from surveys.sampling import frame_subprocess, frames, limits
from tabular.errors import InputError
from tabular.writer import write_table
from tests.fixtures.study import read_rows, write_rows
from tests.surveys.sampling.conftest import PEOPLE


def count(path, ids=("id",), columns=("area",)):
    return frames.count(path=path, name=path.name, id_columns=list(ids), columns=list(columns))


def invited(path, census, seed=1):
    to = path.with_name("invited.csv")
    codes = [["code"] * size for size in (10, 10, 14)]
    frames.invite(path=path, name=path.name, census=census, seed=seed, codes=codes, join="", to=to)
    return [row["email"] for row in read_rows(to)]


def test_the_same_people_come_whatever_the_order_spelling_or_format(frame, tmp_path):
    census = count(frame)
    assert (census.labels, census.people) == (["Isle", "Shore", "Town"], [20, 40, 140])
    shuffled = random.Random(1).sample(PEOPLE, len(PEOPLE))
    messy = tmp_path / "messy.csv"
    lines = [f"{p['area'].upper()} ;{p['email']};{p['id'].title()}" for p in shuffled]
    messy.write_text("\r\n".join(["Our members", "", "Area;email;ID", *lines, ";;"]))
    write_table(pd.DataFrame(shuffled), book := tmp_path / "members.xlsx")
    people = invited(frame, census)
    assert len(set(people)) == 34
    assert invited(messy, census) == invited(book, census) == people
    assert invited(frame, census, seed=2) != people


def test_a_seed_picks_the_same_people_in_every_release():
    # The two lowest of: for p in a b c d e f; do printf 7:$p | sha256sum; done
    assert frames.pick(list("abcdef"), 2, seed=7) == ["c", "e"]


def test_people_and_pairs_are_drawn_as_often_as_their_probabilities_say(frame):
    draws = 1500
    for members, size in zip(
        frames.read(frame, frame.name, ["id"], ["area"]).members, (10, 10, 14), strict=True
    ):
        samples = [frames.pick(list(members), size, seed) for seed in range(draws)]
        seen = Counter(person for sample in samples for person in sample)
        pairs = Counter(pair for sample in samples for pair in combinations(sample, 2))
        chance = size / len(members)
        together = chance * (size - 1) / (len(members) - 1)
        neighbours = [pairs[pair] for pair in zip(list(members), list(members)[1:], strict=False)]
        for counts, p in (([seen[person] for person in members], chance), (neighbours, together)):
            scores = [(n - draws * p) / (draws * p * (1 - p)) ** 0.5 for n in counts]
            assert max(map(abs, scores)) < 4.5
            assert 0.4 < sum(score**2 for score in scores) / len(scores) < 1.9


def test_strata_cross_their_columns_and_a_blank_is_one_of_them(tmp_path):
    path = tmp_path / "f.csv"
    path.write_text("name,street,area,age\nA,1,Isle,old\nA,2,isle,old\nB,1,Isle,old\nC,1,,young\n")
    census = count(path, ["name", "street"], ["area", "age"])
    assert (census.labels, census.people) == (["(blank) · young", "Isle · old"], [1, 3])
    assert count(path, ["name", "street"], []).labels == ["Everyone"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,area\n1,a\n2,a\n1,a\n", "row 4: it repeats row 2"),
        ("id,area\nx,a\nX,b\n", "row 3: id 'X' is already in row 2"),
        ("id,area\n1,a\n,b\n", "row 3: id is blank"),
        ("id,area\n1,a\nTotal,\n", "row 3: this is a row of totals"),
        ("id,area\n", "no people"),
        ("id,zone\n1,a\n", "no column 'area'; its columns are 'id', 'zone'"),
        ("id,area,Ticket code\n1,a,x\n", "which the invitation list adds"),
        ("id,area\n" + "".join(f"{n},{n}\n" for n in range(201)), "limit of 200 strata"),
    ],
    ids=range(8),
)
def test_a_faulty_frame_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "f.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        count(path)


def test_ids_cannot_be_strata_which_would_record_them(frame):
    with pytest.raises(InputError, match="Name each column once"):
        count(frame, columns=["ID"])


def test_another_frame_with_the_same_counts_is_refused(frame, tmp_path):
    other = write_rows(tmp_path / "other.csv", [PEOPLE[0] | {"id": "new"}, *PEOPLE[1:]])
    with pytest.raises(InputError, match="does not hold the same people"):
        invited(other, count(frame))


def test_the_invitation_list_runs_no_formula(tmp_path):
    path = write_rows(tmp_path / "f.csv", [{"id": "=1+1", "area": "a"}])
    to = tmp_path / "out.csv"
    frames.invite(
        path=path, name="f.csv", census=count(path), seed=1, codes=[["c"]], join="", to=to
    )
    assert read_rows(to)[0]["id"] == "'=1+1"


def test_the_limits_hold(frame, monkeypatch):
    def run():
        frame_subprocess.run("count", path=frame, name="f.csv", id_columns=["id"], columns=[])

    with frame_subprocess._turn, pytest.raises(Refused, match="Another frame is being read"):
        run()
    monkeypatch.setattr(limits, "FRAME_SECONDS", 0.01)
    with pytest.raises(InputError, match="took more than"):
        run()
    assert not frame_subprocess._turn.locked()
    monkeypatch.setattr(limits, "FRAME_MB", 0.001)
    with pytest.raises(InputError, match="over the limit"):
        run()
    monkeypatch.setattr(limits, "FRAME_ROWS", 199)
    with pytest.raises(InputError, match="limit of 199 rows"):
        count(frame)
