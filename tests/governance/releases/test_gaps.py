"""The card compares the sample with the population on one base, whatever was left blank."""

from types import SimpleNamespace

import numpy as np
import pytest

from governance.releases import composition, gaps, margin_shares
from governance.releases.disclosure import EVERYONE
from governance.releases.figures import SAMPLE, WEIGHTS, Basis, Comparison, Past
from tests.governance.fixtures import add_people, publish_release
from weighting.estimation.subgroups import Grouping
from weighting.runs.membership import Membership

TARGETS = {"young": 0.25, "middle": 0.4, "old": 0.35}
RUN = SimpleNamespace(choices={"targets": True})


def basis_of(people, targets):
    """People are dicts by id. A level without a target keeps its share, as a blank does."""
    margins, rows = [], []
    for variable, shares in targets.items():
        said = [person[variable] for person in people.values()]
        levels = [level for level in dict.fromkeys([*shares, *said]) if level != "_"]
        codes = np.array([levels.index(each) if each in levels else -1 for each in said])
        margins.append(Grouping(variable, levels, codes))
        base = np.isin(said, list(shares)).mean()
        for level in levels:
            sample, kept = said.count(level) / len(said), level not in shares
            target = sample if kept else base * shares[level]
            row = {"sample": sample, "target": target, "weighted": target, "kept": kept}
            rows.append({"variable": variable, "level": level, **row})
    ids, nothing = np.array(list(people), object), np.zeros(0, int)
    return Basis(
        Membership(ids, np.ones(len(ids)), nothing, nothing, [], margins, rows, "rake"), ""
    )


def aged(**counts):
    """The level `_` is a blank."""
    return {f"{age}{n}": {"age": age} for age, count in counts.items() for n in range(count)}


class Releases:
    def __init__(self, targets=None):
        self.targets, self.history = targets or {"age": TARGETS}, []

    def __call__(self, people, is_older=False):
        """Return the card's margins. An older release gave every level as a share of everyone."""
        basis, version = basis_of(people, self.targets), len(self.history) + 1
        comparison = Comparison(basis, np.zeros(len(people), bool), self.history)
        shown = {
            name: comparison.of(
                name,
                {EVERYONE: {"figures_from": version}}
                | {
                    (row["variable"], row["level"]): {
                        share: round(100 * row[share]),
                        "figures_from": version,
                    }
                    for row in basis.people.levels
                    if row["kept"] or is_older
                },
            )
            for name, share in ((SAMPLE, "sample"), (WEIGHTS, "weighted"))
        }
        if not is_older:
            shown |= margin_shares.choose(comparison, shown[SAMPLE], version)
        self.history.append(Past(version, basis, {k: s for k, s in shown.items() if s.cells}))
        return None if is_older else composition.margins(RUN, basis.people, shown)


def card_of(margins, method="Raking", respondents=1000):
    people = {"weighting": [["Method", method]], "respondents": respondents}
    return {"margins": margins, "people": people, "least": {"people": 30}}


def rows_of(*given, place=0, **named):
    table = gaps.tables(card_of(*given, **named))[place]
    return {"+".join(row.levels): (row.population, row.sample, row.weighted) for row in table.rows}


@pytest.mark.parametrize("few", [{}, {"_": 1}, {"_": 3}, {"_": 29}, {"_": 200}, {"_": 2, "x": 4}])
def test_blanks_change_nothing_on_the_card_so_they_hide_no_gap_and_cannot_be_worked_out(few):
    margins = Releases()(aged(young=530, middle=400, old=70, **few))
    assert margins == Releases()(aged(young=530, middle=400, old=70))
    assert rows_of(margins) == {"young": (25, 53, 25), "middle": (40, 40, 40), "old": (35, 7, 35)}
    assert gaps.worst(gaps.tables(card_of(margins)))[1].levels == ("old",)


def test_a_small_level_is_shown_only_together_with_another_however_many_are_blank():
    for blanks in (0, 3, 100):
        margins = Releases()(aged(young=800, middle=188, old=12, _=blanks))
        assert rows_of(margins) == {"young": (25, 80, 25), "middle+old": (75, 20, 75)}


def test_a_large_level_without_a_population_figure_is_a_share_of_everyone():
    (table,) = gaps.tables(card_of(Releases()(aged(young=450, middle=360, old=90, x=100))))
    assert [(row.sample, row.weighted) for row in table.rows] == [(50, 25), (40, 40), (10, 35)]
    assert table.others == [{"level": "x", "population": None, "sample": 10, "weighted": 10}]


def test_a_table_never_mixes_the_shares_of_two_releases():
    release = Releases()
    first = release(aged(young=100, middle=60, old=40, _=3))
    assert release(aged(young=100, middle=60, old=39, _=3)) == first
    assert release(aged(young=100, middle=60, old=40, _=40)) == first
    grown = release(aged(young=300, middle=60, old=40, _=3))
    assert [row[1] for row in rows_of(grown).values()] == [75, 15, 10]
    # Five more of the old would be given away, so their level stands only with another.
    again = rows_of(release(aged(young=400, middle=155, old=45, _=3)))
    assert {name: row[1] for name, row in again.items()} == {"young": 67, "middle+old": 33}


def test_a_margin_that_is_new_waits_while_a_few_people_are_all_that_changed():
    release = Releases()
    release.targets = {}
    release(aged(young=100, middle=60, old=40))
    release.targets = {"age": TARGETS}
    assert rows_of(release(aged(young=100, middle=60, old=39)))["young"] == (25, None, None)


def test_nested_margins_do_not_give_a_small_level_away():
    counts = {("n", "a"): 200, ("n", "b"): 5, ("s", "c"): 300, ("s", "d"): 100, ("s", "_"): 3}
    people = {
        f"{town}{n}": {"county": county, "town": town}
        for (county, town), count in counts.items()
        for n in range(count)
    }
    targets = {"county": {"n": 0.5, "s": 0.5}, "town": dict.fromkeys("abcd", 0.25)}
    margins = Releases(targets)(people)
    assert (list(rows_of(margins)), list(rows_of(margins, place=1))) == (["n", "s"], ["c", "a+b+d"])


def test_a_release_after_an_older_one_repeats_its_sample_on_the_new_base():
    release = Releases()
    release(aged(young=530, middle=400, old=70, _=20), is_older=True)
    margins = release(aged(young=529, middle=400, old=70, _=20))
    assert [row[1] for row in rows_of(margins).values()] == [53, 40, 7]
    assert margins[0]["figures_from"] == 1


def older(*levels):
    names = ("level", "population", "sample", "weighted")
    return [
        {
            "variable": "v",
            "source": "",
            "levels": [dict(zip(names, n, strict=False)) for n in levels],
        }
    ]


def test_an_older_card_is_brought_to_one_base_where_its_figures_allow():
    whole = older(("a", 48, 30, 43), ("b", 52, 60, 47))
    assert rows_of(whole, "Bounded logit") == {"a": (48, 33, 48), "b": (52, 67, 52)}
    covered = older(("a", 25, 52, 25), ("b", 40, 40, 39), ("c", 35))
    assert rows_of(covered)["c"] == (35, pytest.approx(7, abs=1), 35)
    # Here the level may have been hidden for its own size.
    assert rows_of(covered, respondents=400)["c"] == (35, None, None)
    (table,) = gaps.tables(card_of(covered, "Raking (trimmed at 3)"))
    assert ([row.sample for row in table.rows], len(table.others)) == ([None] * 3, 2)


def test_the_page_says_the_widest_gap_in_each_language_and_no_term_before_method(
    study, staff, covenant, people, link, client
):
    add_people(link, 3, age="")
    study.other_languages = ["es"]
    study.save()
    release = publish_release(study, staff)
    plain, method = client.get(release.public_url).text.split('id="method"')
    assert "“40 or over” is 75% of the community, but only 67% of those who answered." in plain
    assert "these people count for 75%" in plain
    for term in ("Raking", "design effect", "effective size", "DIF", "merged"):
        assert (term in plain, term in method) == (False, True), term
    spanish = client.get(release.public_url, {"lang": "es"}).text
    assert "«40 or over» es el 75\xa0% de la comunidad, pero solo el 67\xa0%" in spanish
