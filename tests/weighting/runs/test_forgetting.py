from contextlib import contextmanager

from weighting.runs.storage import forget


def test_two_withdrawals_at_once_do_not_write_each_other_back(tmp_path):
    (tmp_path / "weights.csv").write_text("respondent_id,weight\na,1\nb,1\nc,1\n")

    @contextmanager
    def after_another():
        forget(tmp_path, ["b"])
        yield

    forget(tmp_path, ["a"], after_another)
    assert (tmp_path / "weights.csv").read_text() == "respondent_id,weight\nc,1\n"
    assert len(list(tmp_path.iterdir())) == 1
