"""The mistakes that people make with saved replies, through `scoring.score`."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import scoring
from civiq.cli import main
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.engine.test_running import ITEMS, knowing
from weighting.dataset import write_dataset

AGREEING = {item.item_id: "Agree" if item.kind == "value" else "Tulsa" for item in ITEMS}


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write_dataset(ITEMS, tmp_path / "d.jsonl")


def score(*args, **keywords):
    return scoring.score("d.jsonl", *args, **keywords)


def filled(*flags):
    main(["prompts", "d.jsonl", "--out=p.csv", *flags])
    table = pd.read_csv("p.csv")
    return table.assign(reply=table["prompt"].map(knowing))


def test_json_lines_and_an_indexed_frame_score_as_a_dict_does(tmp_path):
    replies = AGREEING | {"v0": 4, "v1": 4.0, "v2": None, "v3": "Agree. \ud83d"}
    lines = [json.dumps({"item_id": i, "reply": r, "usage": {"n": 1}}) for i, r in replies.items()]
    (tmp_path / "p.jsonl").write_text("\r\n\r\n".join(lines), encoding="utf-8-sig")
    frame = pd.Series(AGREEING | {"v2": ""}).rename_axis("item_id").to_frame("reply")
    expected = score(AGREEING | {"v2": ""})["items"]
    assert score("p.jsonl")["items"] == score(frame)["items"] == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"item_id": "v1", "reply": "Agr', "row 3: each line must be one JSON object"),
        ('{"item_id": "v1", "output": "4"}', "row 3: .* keys are 'item_id', 'output'"),
        ('{"item_id": "v1", "reply": ["4"]}', "row 3: the reply must be text"),
        ('{"item_id": "v0", "reply": "4"}', "row 3: .* already has a reply in row 1"),
        ('{"item_id": "v1/plain/1", "reply": "4"}', "name the column prompt_id"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, words):
    (tmp_path / "p.jsonl").write_text(f'{{"item_id": "v0", "reply": "4"}}\n\n{line}\n')
    with pytest.raises(scoring.InputError, match=words):
        score("p.jsonl")


def test_replies_to_other_prompts_than_the_datasets_are_refused(tmp_path):
    table = filled("--prompts=1")
    assert score(table)["cka"]["value"] == 1
    with pytest.raises(scoring.InputError, match="keep the prompt_id column"):
        score(table.drop(columns="prompt_id"))
    with pytest.raises(scoring.InputError, match="rows may have shifted"):
        score(table.assign(prompt_id=table["prompt_id"].to_numpy()[::-1]))
    for change in ({"text": "Close them."}, {"options": ITEMS[0].options[::-1]}):
        write_dataset([replace(ITEMS[0], **change), *ITEMS[1:]], tmp_path / "d.jsonl")
        with pytest.raises(scoring.InputError, match="not this dataset's 'v0/plain/1'"):
            score(table)


def test_faults_of_the_file_do_not_pass_for_a_bad_model():
    table = filled()
    with pytest.raises(scoring.InputError, match=r"Every reply .* is blank"):
        score(table.assign(reply=""))
    first = table["prompt_id"].str.endswith("/1")
    assert score(table.assign(reply=table["reply"].where(first)))["notes"][0].startswith("48 of 60")
    assert "blank" not in str(score(table[first])["notes"])
    assert "options count from 1" in score(AGREEING | {"v0": 0})["notes"][0]


def test_a_run_on_fewer_items_does_not_silently_lose_a_comparison(tmp_path, capsys):
    write_dataset(ITEMS[:2], tmp_path / "two.jsonl")
    few, whole = scoring.score("two.jsonl", {"v0": "Agree", "v1": "Agree"}), score(AGREEING)
    assert few.compare(whole)["plain"]["sva"]["value"] == 0
    with pytest.raises(scoring.InputError, match="lacks 'v2'"):
        whole.compare(few)
    few.save("few")
    whole.save("whole")
    main(["score", "d.jsonl", "--predictions=whole/calls.jsonl", "--against=few", "--out=out"])
    for shown in (capsys.readouterr().out, (tmp_path / "out" / "report.html").read_text()):
        assert "10 of the other run’s 12 replies" in shown


def test_distributions_got_in_different_ways_are_not_compared():
    with serve(lambda *_: chat("(4)")) as server:
        sampled, stated = (
            score(base_url=server.url, model="m", prompts=1, samples=2, distribution=method)
            for method in ("sampling", "stated")
        )
    assert "wasserstein" in sampled.compare(sampled)["plain"]
    assert list(sampled.compare(stated)["plain"]) == ["sva", "a_sva", "n_sva", "cka"]


def test_settings_that_cannot_apply_are_refused(capsys):
    for wrong in ({"value_threshold": 50}, {"distribution": "logprobs"}):
        with pytest.raises(scoring.InputError, match=next(iter(wrong))):
            score(AGREEING, **wrong)
    assert main(["score", "d.jsonl", "--predictions=p.csv", "--distribution=stated"]) == 1
    assert "needs --base-url" in capsys.readouterr().err


def test_a_failed_run_says_what_is_kept_and_whose_scores_the_folder_holds(capsys):
    score(AGREEING).save("run")
    with serve(lambda call, _: chat("4") if call == 1 else error(500)) as server:
        live = ["--base-url", server.url, "--model=m", "--retries=0"]
        main(["score", "d.jsonl", *live, "--out=run", "--overwrite"])
    assert "goes on from there. run still holds an earlier run." in capsys.readouterr().err


def test_json_lines_may_be_in_utf16_as_powershell_saves_them(tmp_path):
    lines = [json.dumps({"item_id": item, "reply": reply}) for item, reply in AGREEING.items()]
    (tmp_path / "p.jsonl").write_text("\r\n".join(lines), encoding="utf-16")
    assert score("p.jsonl")["items"] == score(AGREEING)["items"]
