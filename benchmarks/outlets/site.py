"""Serve a made-up outlet on loopback, laid out as WordPress lays one out."""

import csv
import gzip
import random
import threading
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from django.utils.text import slugify

with Path(__file__).with_name("articles.csv").open(encoding="utf-8") as file:
    # Model-written and model-labelled.
    ARTICLES = list(csv.DictReader(file))
TOPICS = sorted({name for row in ARTICLES for name in row["topics"].split(";") if name})
PER_PAGE = 10
_WORDS = " ".join(row["summary"] for row in ARTICLES).split()


class Handler(BaseHTTPRequestHandler):
    server: "Site"

    def do_GET(self) -> None:
        self.server.visits.append(self.path)
        body = self.server.pages.get(self.path) or self.server.pages.get(f"{self.path}/")
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_: object) -> None:
        pass


class Site(ThreadingHTTPServer):
    """List each article twice: in a feed with tracking, and in a sitemap with no closing slash."""

    def __init__(self, count: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.visits: list[str] = []
        self.pages = {
            "/": b'<title>The Eastside Courier</title><link rel="alternate" '
            b'type="application/rss+xml" href="/feed/">',
            "/robots.txt": f"Sitemap: {self.url}/map.gz".encode(),
        }
        rng, items, places = random.Random(1), [], []
        for number in range(count):
            row = ARTICLES[number % len(ARTICLES)]
            path, title = f"/{number}/{slugify(row['title'])}", escape(row["title"])
            text = "".join(f"<p>{' '.join(rng.choices(_WORDS, k=80))}</p>" for _ in range(10))
            page = f"<html><title>{title}</title><article><h1>{title}</h1>{text}</article></html>"
            self.pages[f"{path}/"] = page.encode()
            moment = format_datetime(datetime(2025, 6, 1) - timedelta(hours=9 * number))
            items.append(
                f"<item><title>{title}</title><link>{self.url}{path}/?utm_source=rss</link>"
                f"<pubDate>{moment}</pubDate><category>{row['category']}</category>"
                f"<description>{escape(row['summary'])}</description></item>"
            )
            places.append(f"<url><loc>{self.url}{path}</loc></url>")
        self.pages["/map.gz"] = gzip.compress(f"<urlset>{''.join(places)}</urlset>".encode())
        for place, start in enumerate(range(0, count, PER_PAGE), 1):
            feed = f"<rss><channel>{''.join(items[start : start + PER_PAGE])}</channel></rss>"
            self.pages["/feed/" if place == 1 else f"/feed/?paged={place}"] = feed.encode()
        threading.Thread(target=self.serve_forever, daemon=True).start()
