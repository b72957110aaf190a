"""The flags that say how a dataset is put to a model, for the commands that do so."""

from argparse import Namespace, _ActionsContainer

from civiq.commands.number_flags import number
from scoring.engine.datasets import Dataset
from scoring.engine.protocol import PARAPHRASES


def add_arguments(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--prompts",
        type=number(int, 1, PARAPHRASES),
        default=PARAPHRASES,
        metavar="N",
        help=f"paraphrases to ask each item under (default {PARAPHRASES})",
    )
    parser.add_argument(
        "--persona",
        metavar="TEXT",
        help="also ask as this member of the community, such as 'a Black American adult' "
        "(default: the one that a release names)",
    )
    parser.add_argument(
        "--plain", dest="persona", action="store_const", const="", help="ask only plainly"
    )


def persona(args: Namespace, dataset: Dataset) -> str:
    return dataset.persona if args.persona is None else args.persona.strip()
