"""The real server: how many bytes a page takes, and a hall full of phones."""

import gzip
import re
import subprocess
import sys
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.conftest import ROOT

MOST_BYTES = {"First page": 20_000, "Block": 30_000}
LOADS = re.compile(r"""<link[^>]* href="([^"]+)|\bsrc="([^"]+)|(?:url\(|@import )["']?([^"')]+)""")
OPEN = "from benchmarks.survey.study import open_survey; open_survey('bench', items=20)"


def weigh(browser, url, form=None):
    """A page's text, and the bytes of each reply that it takes with an empty cache."""
    with browser.open(url, form and urlencode(form).encode()) as reply:
        body, head = reply.read(), f"HTTP/1.1 200 OK\n{reply.headers}".replace("\n", "\r\n")
    sizes = {url: len(head) + len(body)}
    is_packed = reply.headers["Content-Encoding"] == "gzip"
    text = (gzip.decompress(body) if is_packed else body).decode(errors="replace")
    if reply.headers.get_content_subtype() in ("html", "css"):
        for address in map("".join, LOADS.findall(text)):
            if not address.startswith(("data:", "#")):
                assert not re.match(r"\w+:|//", address), f"{address} is on another host"
                sizes |= weigh(browser, urljoin(url, address))[1]
    return text, sizes


def test_the_first_page_takes_at_most_20_kb_and_a_block_30_with_all_they_load(civiq, serve):
    home = f"{serve()}/join/bench/"
    opened = civiq("django", "shell", "-c", OPEN, PYTHONPATH=str(ROOT))
    assert opened.returncode == 0, opened.stderr
    browser = build_opener(HTTPCookieProcessor(CookieJar()))
    browser.addheaders = [("Accept-Encoding", "gzip")]
    text, first = weigh(browser, home)
    text, _ = weigh(browser, f"{home}consent/1/")
    form = {"csrfmiddlewaretoken": re.search(r'token" value="([^"]+)', text)[1]}
    weigh(browser, f"{home}consent/1/", form | {"s1": "yes", "s2": "yes"})
    text, block = weigh(browser, f"{home}about-you/", form)
    assert text.count('class="step') == 10
    for name, sizes in (("First page", first), ("Block", block)):
        print(f"{name}: {sum(sizes.values()):,} bytes", list(sizes.values()))
        assert "css" in {address.rpartition(".")[2] for address in sizes}
        assert sum(sizes.values()) <= MOST_BYTES[name], sizes


@pytest.mark.slow
def test_300_respondents_at_once_get_no_error_and_lose_no_answer():
    command = [sys.executable, "-m", "benchmarks.survey", "crowd"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "6,000 answers acknowledged and 6,000 exported" in done.stdout
