"""What happens when a part of the demo's build fails."""

import multiprocessing
import os

import pytest

from civiq.demo import accounts, jobs, second_process
from studies.errors import Refused
from tests.fixtures import command_environment
from weighting.runs.tasks import weigh_study


def test_a_failed_job_stops_the_build(study):
    with pytest.raises(Refused, match="“Weighing the answers” failed"):
        jobs.run(weigh_study.start(study=study, by=None))


def test_a_demo_that_was_cut_short_says_so(study):
    accounts.hire(study)
    with pytest.raises(Refused, match="no account demo-applicant: its build was cut short"):
        accounts.logins()


def test_the_second_process_takes_steps_in_order_and_its_death_is_noticed(tmp_path, monkeypatch):
    for name, value in command_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    with second_process.running() as second:
        second.start(os.mkdir, tmp_path / "first")
        second.wait_for(second.start(os.mkdir, tmp_path / "first" / "second"))
        assert (tmp_path / "first" / "second").is_dir()
        second.start(os._exit, 1)
        with pytest.raises(Refused, match="stopped unexpectedly"):
            second.wait_for(second.start(os.mkdir, tmp_path / "never"))
    assert not (tmp_path / "never").exists()
    assert not multiprocessing.active_children()
