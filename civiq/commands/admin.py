"""Name the administrators, who start studies and add model endpoints."""

import argparse

from civiq.database import founding, open_database
from studies.errors import Refused

RESETS = {
    "reset-password": "print a link at which someone chooses a new password",
    "reset-second-factor": "for anyone who has lost their phone",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="make an account an administrator, creating it if need be")
    add.add_argument("username", metavar="USERNAME")
    remove = actions.add_parser("remove", help="end that; the account keeps its roles in studies")
    remove.add_argument("username", metavar="USERNAME")
    for name, purpose in RESETS.items():
        actions.add_parser(name, help=purpose).add_argument("username", metavar="USERNAME")
    actions.add_parser("list", help="print the administrators")


def run(args: argparse.Namespace) -> None:
    if args.action == "add":
        with founding():
            _add(args.username)
        return
    open_database()

    from studies import site_address
    from studies.accounts import password_links, staff
    from studies.accounts.second_factor import devices
    from studies.models import User

    if args.action == "list":
        for user in User.objects.filter(is_superuser=True).order_by("username"):
            print(user)
    elif args.action in RESETS:
        if not (owner := staff.account_named(args.username)):
            raise Refused(f"There is no account called {args.username!r}.")
        if args.action == "reset-password":
            if not password_links.is_open_to(owner):
                raise Refused(f"{owner} was removed before choosing a password. Add them again.")
            link = site_address.site() + password_links.path_for(owner, "reset-password")
            print(f"Give {owner} this link, which works once, for three days: {link}")
        else:
            devices.turn_off(user=owner, by=None)
            print(f"{owner} now signs in with a password alone, and can set up a new phone.")
    else:
        print(
            f"{staff.remove_administrator(username=args.username)} is no longer an administrator."
        )


def _add(username: str) -> None:
    from django.urls import reverse

    from studies import site_address
    from studies.accounts import staff

    user, site = staff.add_administrator(username=username), site_address.site()
    print(f"{user} is an administrator, and adds endpoints at {site}{reverse('endpoints')}")
    if user.has_usable_password():
        print("The account already existed, and keeps its password.")
    else:
        print(f"Run `civiq serve`, then choose a password at {site}{staff.welcome_path(user)}")
