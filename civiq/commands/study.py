"""Create a study with its first lead, who adds the other staff in the browser."""

import argparse

from civiq import presets
from civiq.database import founding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    create = actions.add_parser("create", help="create a study from a preset")
    create.add_argument("slug", metavar="STUDY", help="a short name for addresses and commands")
    create.add_argument("--lead", required=True, metavar="USERNAME")
    create.add_argument(
        "--preset",
        required=True,
        help=f"{', '.join(presets.names())}, or the path of a preset file of your own",
    )


def run(args: argparse.Namespace) -> None:
    preset = presets.load(args.preset)
    with founding():
        from civiq.presets.apply import found_study
        from studies import site_address
        from studies.accounts import staff

        study, lead = found_study(slug=args.slug, preset=preset, lead=args.lead, by=None)
    print(f"Created the study {study.slug}, led by {lead}.")
    if lead.has_usable_password():
        print(f"The account {lead} already existed, and keeps its password. Check whose it is.")
    else:
        site = site_address.site()
        print(f"Run `civiq serve`, then choose a password at {site}{staff.welcome_path(lead)}")
