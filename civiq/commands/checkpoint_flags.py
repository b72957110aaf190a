"""Define the flags with which `score` and `probe` name a checkpoint and say how to run it."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from typing import TYPE_CHECKING, Any

from llms.local.devices import PRECISIONS

if TYPE_CHECKING:
    from llms.local.checkpoint import Checkpoint


def add_checkpoint(parser: _ActionsContainer, *, several: bool = False) -> None:
    """Add --checkpoint. With `several` it is required, may be repeated, and gives a list."""
    meaning = "a model or a LoRA adapter to run here: its folder, or its name on Hugging Face"
    how: dict[str, Any] = {"help": meaning}
    if several:
        how = {"help": f"{meaning}; may be given again", "action": "append", "required": True}
    parser.add_argument("--checkpoint", metavar="NAME_OR_FOLDER", **how)


def add_arguments(parser: ArgumentParser) -> _ActionsContainer:
    """Add the flags that say how a checkpoint is run, and return their group."""
    group = parser.add_argument_group("running a checkpoint, which needs civiq[local]")
    add = group.add_argument
    add(
        "--tokenizer",
        metavar="NAME_OR_FOLDER",
        help="the tokenizer for a checkpoint that was saved without one",
    )
    add("--device", metavar="NAME", help="cpu, cuda, cuda:1 or mps (default: a GPU, if any)")
    add(
        "--dtype",
        choices=PRECISIONS,
        help="the precision (default: float32 on a CPU, and the checkpoint’s own on a GPU)",
    )
    add(
        "--trust-remote-code",
        action="store_true",
        help="run the Python code that comes with the checkpoint",
    )
    return group


def options(args: Namespace) -> dict[str, Any]:
    """Return the flags as the keywords of `llms.local.checkpoint.load`."""
    return {
        name: getattr(args, name) for name in ("tokenizer", "device", "dtype", "trust_remote_code")
    }


def load(args: Namespace, name_or_folder: str) -> "Checkpoint":
    """Load a checkpoint as the flags ask."""
    from llms.local import checkpoint

    return checkpoint.load(name_or_folder, **options(args))
