import hashlib
import json
import subprocess

import pandas as pd
import pytest

from civiq.cli import main
from governance.releases import changes, checksums, data_card, decisions
from governance.releases.models import CONTROLLED, PUBLIC
from studies.errors import Refused
from studies.jobs import worker
from surveys.respondent.withdrawal import withdraw
from tests.fixtures.study import value_row
from tests.governance.fixtures import add_people, lines, propose_release, publish_release

STAFF = "/studies/harbour/governance/releases/"
PUBLIC_PAGE = "/benchmarks/harbour/releases/1/"


def contents(release):
    return {name: (release.folder / name).read_bytes() for name in PUBLIC | CONTROLLED}


def test_the_files_hold_rounded_figures_and_load_in_other_tools(release, tmp_path, capsys):
    import mlcroissant

    everything, sample = lines(release), lines(release, "sample.jsonl")
    exact = {
        r["item_id"]: r for r in map(json.loads, (release.run.folder / "dataset.jsonl").open())
    }
    for record in everything:
        assert record["shares"] == [round(share, 2) for share in exact[record["item_id"]]["shares"]]
        assert (record["n"], [cell["n"] for cell in record["subgroups"]]) == (100, [40, 75])
        assert str(release.canary) in record["canary"]
    assert sorted(record["kind"] for record in sample) == ["knowledge"] * 2 + ["value"] * 2
    assert all("canary" not in record for record in sample)
    table = pd.read_parquet(release.folder / "dataset.parquet")
    assert table["shares"].map(list).tolist() == [record["shares"] for record in everything]
    assert list(table) == list(pd.read_json(release.folder / "dataset.jsonl", lines=True))
    subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=release.folder, check=True)

    described = mlcroissant.Dataset(release.folder / "croissant.json")
    assert not described.metadata.issues.report()
    loaded = {row["sample/item_id"].decode(): row for row in described.records("sample")}
    assert {i: (row["sample/shares"], row["sample/answer"]) for i, row in loaded.items()} == {
        record["item_id"]: (pytest.approx(record["shares"]), record["answer"]) for record in sample
    }

    for name, records in (("sample.jsonl", sample), ("dataset.jsonl", everything)):
        replies = pd.DataFrame({"item_id": [record["item_id"] for record in records], "reply": "2"})
        replies.to_csv(tmp_path / "replies.csv", index=False)
        capsys.readouterr()
        main(
            [
                "score",
                str(release.folder / name),
                "--predictions",
                str(tmp_path / "replies.csv"),
                "--json",
            ]
        )
        assert json.loads(capsys.readouterr().out)["cka"]["value"] == 1


def test_one_withdrawal_changes_no_figure_and_no_published_byte(release, study, staff, people):
    before = contents(release)
    withdraw(study=study, key=people[0].pk)
    second = publish_release(study, staff)
    assert second.run.summary["respondents"] == 119
    assert (second.run.folder / "dataset.jsonl").read_bytes() != (
        release.run.folder / "dataset.jsonl"
    ).read_bytes()
    for name in ("dataset.jsonl", "dataset.parquet", "sample.jsonl"):
        assert contents(second)[name] == before[name]
    assert {name for name in second.card if second.card[name] != release.card[name]} == {
        "version",
        "url",
    }
    assert contents(release) == before


def test_more_answers_and_edits_make_a_new_release_with_the_same_sample(
    release, study, staff, link, add_items
):
    before = contents(release)
    add_items(value_row("V9", "Nets should be mended on the quay."), approved=True)
    add_people(link, 40, seed=1, age="Under 40")
    dropped = study.items.exclude(code__in=[*release.sample, "V9"]).first()
    study.items.filter(pk=dropped.pk).update(status="rejected")
    second = publish_release(study, staff)
    lists = {name: ids for name, _, ids in second.changes["lists"]}
    assert (lists["Added"], lists["Removed"], lists["Newly public"]) == (
        ["V9"],
        [dropped.code],
        [],
    )
    record = next(each for each in lines(second) if each["item_id"] == release.sample[0])
    sources = [record["figures_from"], *(cell["figures_from"] for cell in record["subgroups"])]
    assert sources == [2, 2, 1]
    assert {each["item_id"] for each in lines(second, "sample.jsonl")} == set(release.sample)
    assert contents(release) == before
    assert not checksums.damaged(release)


def test_staff_and_the_card_tell_of_subgroups_that_come_and_go(release):
    whole = lines(release)
    thinned = [whole[0], *(record | {"subgroups": []} for record in whole[1:])]
    others = [record["item_id"] for record in whole[1:]]

    def gained_and_lost(before, after):
        lists = {name: ids for name, _, ids in changes.lists(before, after, [], [])}
        return lists["With new subgroups"], lists["With subgroups lost"]

    assert gained_and_lost(whole, thinned) == ([], others)
    assert gained_and_lost(thinned, whole) == (others, [])
    assert data_card.contents(thinned, 0)["with_subgroups"] == 1
    assert f"shown for {len(whole)} of the" in (release.folder / "data-card.html").read_text()


def test_a_researcher_proposes_and_governance_publishes_then_withdraws(
    client, study, staff, covenant, people
):
    first = propose_release(study, staff)
    decisions.decline(release=first, reason="Say more of the limits.", by=staff.governance)
    client.force_login(staff.researcher)
    fields = {
        "run": first.run.pk,
        "sample_percent": 25,
        "authors": "A {b}",
        "constraints": "<i>Care",
    }
    assert "required" in client.post(f"{STAFF}propose/", fields).text
    job = client.post(f"{STAFF}propose/", fields | {"limits": "Few."}).url
    worker.run_next()
    page = client.get(job).url
    assert (
        "waiting for a decision" in client.post(f"{STAFF}propose/", fields | {"limits": "."}).text
    )
    assert study.releases.latest("pk").sample == first.sample
    assert client.get(PUBLIC_PAGE).status_code == 404

    client.force_login(staff.governance)
    previewed = {name: client.get(f"{page}files/{name}").getvalue() for name in PUBLIC}
    assert "&lt;i&gt;Care" in client.get(page).text
    for _ in range(2):
        client.post(f"{page}publish/")
    assert study.audit_trail.filter(action="release.published").count() == 1

    client.logout()
    assert f"{PUBLIC_PAGE}sample.jsonl" in client.get("/").text
    assert {name: client.get(PUBLIC_PAGE + name).getvalue() for name in PUBLIC} == previewed
    assert (
        hashlib.sha256(previewed["sample.jsonl"]).hexdigest().encode()
        in previewed["croissant.json"]
    )
    assert rb"{{A \textbraceleft{}b" in previewed["citation.bib"]
    for name in (*CONTROLLED, "record.json", "premises.json"):
        assert client.get(PUBLIC_PAGE + name).status_code == 404

    client.force_login(staff.governance)
    assert "Give the reason" in client.post(f"{page}withdraw/", follow=True).text
    client.post(f"{page}withdraw/", {"reason": "A key was wrong."})
    for address in ("", "sample/", "sample.jsonl"):
        gone = client.get(PUBLIC_PAGE + address)
        assert (gone.status_code, "A key was wrong." in gone.text) == (410, True)


def test_a_proposal_that_has_gone_stale_cannot_be_published(study, staff, covenant, people):
    proposed = propose_release(study, staff)
    path = proposed.folder / "sample.jsonl"
    path.chmod(0o600)
    path.write_text("{}")
    with pytest.raises(Refused, match="changed on disk"):
        decisions.publish(release=proposed, by=staff.governance)
    withdraw(study=study, key=people[0].pk)
    with pytest.raises(Refused, match="has withdrawn since"):
        decisions.publish(release=proposed, by=staff.governance)
    study.covenants.create(version=2, text="New", forbidden_uses=["All"], agreement="New")
    with pytest.raises(Refused, match="newer version"):
        decisions.publish(release=proposed, by=staff.governance)


def test_too_few_answers_or_no_covenant_are_refused(study, staff, link):
    add_people(link, 20)
    with pytest.raises(Refused, match="needs a covenant"):
        propose_release(study, staff)
    study.covenants.create(version=1, text="Ours", forbidden_uses=["All"], agreement="Yes")
    with pytest.raises(AssertionError, match="No item has 30 answers"):
        propose_release(study, staff)


def test_pages_take_no_more_queries_for_more_releases(client, release, study, staff, count_queries):
    client.force_login(staff.governance)
    pages = (STAFF, PUBLIC_PAGE, f"{PUBLIC_PAGE}sample/")
    few = [count_queries(client.get, page) for page in pages]
    publish_release(study, staff)
    assert [count_queries(client.get, page) for page in pages] == few
