"""Build the study "demo" if it is missing, print one login per role, and serve it."""

import argparse
import sys

from civiq.commands.progress import progress_bar
from civiq.database import founding
from civiq.web import server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    server.add_port_argument(parser)
    parser.add_argument("--no-serve", action="store_true", help="build it and stop")


def run(args: argparse.Namespace) -> None:
    if not args.no_serve:
        server.claim_port(server.LOOPBACK, args.port)
    with progress_bar("Opening the site") as show, founding():
        from civiq.demo import accounts, build

        if build.is_missing():
            print("Building the demo study...", file=sys.stderr)
            build.build(show)
    logins = accounts.logins()
    site = f"http://{server.LOOPBACK}:{args.port}"
    print("The demo's items are model-written, and its answers are simulated.\n")
    print(f"  Take the survey   {site}/join/{build.SLUG}/")
    print(f"  Staff sign-in     {site}/sign-in/\n")
    print(f"  {'Role':<18}{'Username':<18}Password")
    for login in logins:
        print(f"  {login.role.label:<18}{login.username:<18}{login.password}")
    if not args.no_serve:
        print("\nCtrl+C stops the server.", flush=True)
        server.serve(server.LOOPBACK, args.port)
