import subprocess
import sys

from tests.fixtures import command_environment


def test_the_pages_load_neither_pandas_nor_a_parser(tmp_path):
    code = "import sys, civiq.wsgi, items.urls; print(*sys.modules)"
    run = [sys.executable, "-c", code]
    loaded = set(subprocess.check_output(run, env=command_environment(tmp_path), text=True).split())
    assert {"items.bank.table_views", "items.sources.views.new_sources"} <= loaded
    assert not {"pandas", "trafilatura", "pypdf", "docx", "lxml"} & loaded
