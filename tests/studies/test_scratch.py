import os
import subprocess
import sys
import time

from studies import scratch
from tests.fixtures import command_environment

# An upload as Django keeps it, in a web process that is then killed.
KILLED = """
import os, civiq.web.rsgi
from django.core.files.uploadedfile import TemporaryUploadedFile
frame = TemporaryUploadedFile("frame.csv", "text/csv", 0, "utf-8")
os._exit(0)
"""


def test_what_a_killed_server_left_of_an_upload_is_deleted_an_hour_later(civiq, settings, tmp_path):
    assert civiq("admin", "list", afresh=True).returncode == 0
    subprocess.run([sys.executable, "-c", KILLED], env=command_environment(tmp_path), check=True)
    settings.CIVIQ_HOME = tmp_path / "home"
    scratch.clear_what_was_left()
    (left,) = scratch.folder().iterdir()
    os.utime(left, (long_ago := time.time() - 3601, long_ago))
    scratch.clear_what_was_left()
    assert list(scratch.folder().iterdir()) == []
