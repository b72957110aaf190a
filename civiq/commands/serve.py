"""Bring the database up to date, then serve the pages and run background jobs."""

import argparse
import sys

from civiq.database import founding
from civiq.web import server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    server.add_port_argument(parser)
    parser.add_argument(
        "--host", default=server.LOOPBACK, help="the address to listen on (default: loopback)"
    )


def run(args: argparse.Namespace) -> None:
    server.claim_port(args.host, args.port)
    with founding():
        _serve(args)


def _serve(args: argparse.Namespace) -> None:
    print(f"Serving at http://{args.host}:{args.port}/ (Ctrl+C stops it)", file=sys.stderr)
    from civiq.first_run import first_administrator
    from studies import site_address

    if first_administrator.is_wanted():
        print(
            f"To set this site up, open {site_address.site()}{first_administrator.path()}",
            file=sys.stderr,
        )
    server.serve(args.host, args.port)
