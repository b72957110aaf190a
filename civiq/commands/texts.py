"""Score a model's written answers against people's, by the values that they express."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from rich.console import Console

from civiq import home
from civiq.commands.flags import add_numbers, number
from civiq.commands.progress import progress_bar
from llms import embeddings
from llms.client import Endpoint
from scoring.kinds.open_text import refinement, terminal
from scoring.kinds.open_text.alignment import align
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.deduction import deduction_against
from scoring.kinds.open_text.descriptions import EXTRACTORS, Extractor, describe
from scoring.kinds.open_text.text_table import read_texts, table_at
from scoring.kinds.open_text.voices import subgroups
from tabular.atomic_files import staged_file
from tabular.errors import InputError

LARGEST_CODEBOOK = 10_000_000  # bytes


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("human", type=Path, metavar="HUMAN", help="a table of text; optional weight, respondent_id")
    add("written", type=Path, metavar="MODEL", help="the model's texts, in the same form")
    add("--extractor", choices=EXTRACTORS, help="default: sentences, or llm with --base-url")
    add("--by", action="append", default=[], metavar="COLUMN", help="score these subgroups too")
    add("--seed", type=number(int, 0, 2**31), default=0, metavar="N", help="default 0")
    add("--json", action="store_true", help="print the score, its interval and the rest as JSON")

    add = parser.add_argument_group("the codebook").add_argument
    add("--codebook", type=Path, metavar="FILE", help="use a saved one instead of building one")
    add("--save-codebook", type=Path, metavar="FILE", help="write it as JSON")
    add("--rename", action="append", default=[], type=_naming, metavar="N=NAME", help="name code N")
    most = refinement.ROUNDS
    add("--rounds", type=number(int, 0, most), default=most, metavar="N", help="of refinement")

    server = parser.add_argument_group("with --extractor llm")
    add = server.add_argument
    add("--base-url", metavar="URL", help="an OpenAI-compatible server, to list each text's values")
    add("--model", metavar="NAME", help="the model's name on that server")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--send-texts", action="store_true", help="let people's texts leave this machine")
    add_numbers(
        server,
        ("--concurrency", number(int, 1, 256), Endpoint.concurrency, "requests at a time"),
        ("--timeout", number(float, 0.1), Endpoint.timeout, "seconds to wait for a reply"),
    )


def run(args: Namespace) -> None:
    endpoint, codebook = _endpoint(args), _saved(args)
    people, written = read_texts(args.human, args.by), read_texts(args.written)
    if people.is_by_model and not written.is_by_model:
        raise InputError(
            f"{args.human} has a column 'model', so holds a model's texts; give people's first."
        )
    subgroups(people.groups, people.writers)  # Too many are refused before the slow part.
    place = embeddings.folder(home.folder())
    extractor = Extractor.at(place, endpoint)
    if codebook:
        codebook.require(extractor.name, extractor.embedding)
    if not embeddings.is_in(place):
        print(f"Downloading {embeddings.MODEL} (23 MB) to {place}, once.", file=sys.stderr)
        with home.on_trial(home.folder()):
            embeddings.download(place)
    with progress_bar() as progress:
        human = describe(people.texts, extractor, writers=people.writers, progress=progress)
        human.usable(people.weights, str(args.human))  # Or the model's texts are paid for in vain.
        model = describe(written.texts, extractor, writers=written.writers, progress=progress)
        shared: dict[str, Any] = {"seed": args.seed, "progress": progress}
        codebook = codebook or build_codebook(
            human, people.weights, models=[model], rounds=args.rounds, **shared
        )
        sides: dict[str, Any] = {"weights": people.weights, "model_weights": written.weights}
        found = align(codebook, human, model, groups=people.groups, **sides, **shared)
        deduction = deduction_against(
            codebook,
            [share.human for share in found.codes],
            (people.texts, human, people.weights),
            (written.texts, model, written.weights_with_blanks),
            written.prompts,
            args.seed,
        )
    found = replace(found.less(deduction), in_codebook=not args.codebook)
    if args.json:
        more = {
            "extractor": codebook.extractor,
            "losses": codebook.losses,
            "simulated": people.is_simulated,
        }
        print(json.dumps(found.as_dict() | more, allow_nan=False), flush=True)
    else:
        if people.is_simulated:
            print("SIMULATED: people’s texts are simulated, so the score describes no community.")
        Console().print(terminal.as_text(found))
    for warning in found.warnings():
        print(f"Warning: {warning}", file=sys.stderr)
    if args.save_codebook:
        with staged_file(args.save_codebook) as draft:
            draft.write_text(codebook.to_json(), encoding="utf-8")


def _endpoint(args: Namespace) -> Endpoint | None:
    if not (args.base_url or args.model or args.api_key_env or args.extractor == "llm"):
        return None
    if args.extractor == "sentences":
        raise InputError("--extractor sentences asks no server; leave out the server's flags.")
    if not (args.base_url and args.model):
        raise InputError("--extractor llm needs --base-url and --model; sentences needs neither.")
    endpoint = Endpoint(args.base_url, args.model, args.api_key_env, args.concurrency, args.timeout)
    endpoint.read_key()
    if not args.send_texts and (way_out := _way_out(endpoint.base_url)):
        raise InputError(
            f"People's texts can identify them, and {way_out}; add --send-texts if they may go"
            " there."
        )
    return endpoint


def _way_out(base_url: str) -> str:
    from studies.site_address import is_loopback

    url = urlsplit(base_url)
    if not is_loopback(base_url):
        return f"{url.hostname} is not this machine"
    if {url.scheme, "all"} & getproxies().keys() and not proxy_bypass(url.netloc):
        return "they would pass through the proxy that the environment names"
    return ""


def _saved(args: Namespace) -> Codebook | None:
    tables = [table_at(path).resolve() for path in (args.human, args.written)]
    if (target := args.save_codebook) and target.resolve() in tables:
        raise InputError(f"--save-codebook would overwrite the texts in {target}; name a new file.")
    if not args.codebook:
        if args.rename:
            raise InputError("--rename needs --codebook; first save one with --save-codebook.")
        return None
    if args.codebook.stat().st_size > LARGEST_CODEBOOK:
        raise InputError(f"{args.codebook} is over {LARGEST_CODEBOOK:,} bytes, so is no codebook.")
    codebook = Codebook.from_json(args.codebook.read_bytes(), str(args.codebook))
    for code, name in args.rename:
        codebook = codebook.renamed(code, name)
    return codebook


def _naming(text: str) -> tuple[int, str]:
    code, equals, name = text.partition("=")
    if not (equals and code.strip().isdecimal()):
        raise ArgumentTypeError("must be a code's number and its name, such as 3=Fairness")
    return int(code), name
