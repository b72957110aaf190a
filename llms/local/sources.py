"""Find a checkpoint's files, in a folder or on Hugging Face, or say why they are not there."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from llms.local.errors import CheckpointError, first_sentence
from tabular.messages import listed

CONFIG = "config.json"
ADAPTER_CONFIG = "adapter_config.json"

_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "vocab.json", "tokenizer_config.json")
_TRAINER_STEP = re.compile(r"checkpoint-\d+")


@dataclass(frozen=True)
class Source:
    """Names a folder, or one commit of a repository on Hugging Face."""

    place: str
    commit: str | None = None
    is_offline: bool = False  # whether only the cache can be used

    @property
    def options(self) -> dict[str, Any]:
        """The keywords with which the libraries find these very files."""
        return {"revision": self.commit, "local_files_only": self.is_offline}

    def file(self, name: str) -> Path | None:
        """Return the file of that name, downloaded if need be, or None if there is none."""
        if not self.commit:
            path = Path(self.place, name)
            return path if path.is_file() else None
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        if known := try_to_load_from_cache(self.place, name, revision=self.commit):
            return Path(known) if isinstance(known, str) else None
        try:
            return Path(hf_hub_download(self.place, name, **self.options))
        except EntryNotFoundError:
            return None

    def has_tokenizer(self) -> bool:
        return any(map(self.file, _TOKENIZER_FILES))

    def training_run(self) -> "Source | None":
        """Return the folder above one that a Trainer saved at some step. It may hold more files."""
        folder = Path(self.place).resolve()
        is_step = not self.commit and _TRAINER_STEP.fullmatch(folder.name)
        return Source(str(folder.parent)) if is_step else None


def model(name: str, revision: str | None = None) -> Source:
    """Return where a model or an adapter is. A folder comes before a repository of its name."""
    folder = Path(name).expanduser()
    try:
        source = _locate(name, (CONFIG, ADAPTER_CONFIG), revision)
    except CheckpointError as error:
        # A mistyped step of a training run, such as runs/step-50, looks like a name on the Hub.
        is_missing = folder.parent.name and not folder.exists()
        if not is_missing or not (beside := _checkpoints_in(folder.parent)):
            raise
        cause = str(error).removesuffix(".")
        raise CheckpointError(f"{cause} ({folder.parent} holds {listed(beside)}).") from error
    if source and (source.file(CONFIG) or source.file(ADAPTER_CONFIG)):
        return source
    if any(folder.glob("*.gguf")) or (not source and "gguf" in name.lower()):
        raise gguf_error(name)
    if inside := _checkpoints_in(folder):
        raise CheckpointError(
            f"{name} is not itself a checkpoint; name one of those in it: {listed(inside)}."
        )
    raise CheckpointError(
        f"{name} has neither {CONFIG} nor {ADAPTER_CONFIG}; name a model that was saved with "
        "`save_pretrained`."
    )


def tokenizer(name: str) -> Source | None:
    """Return the folder of that name, or else the repository if it has a tokenizer."""
    return _locate(name, _TOKENIZER_FILES, None)


def gguf_error(name: str) -> CheckpointError:
    return CheckpointError(
        f"{name} is in the GGUF format, which civiq does not load; name the model that it was made "
        "from, or serve it with llama.cpp and score that server."
    )


def hub_error(name: str, error: BaseException | None) -> CheckpointError | None:
    """Return the sentence for a failure that Hugging Face caused, or None for any other."""
    from huggingface_hub import errors

    causes = []
    while error:
        causes.append(error)
        error = error.__cause__
    sentences = {
        errors.GatedRepoError: (
            f"{name} is gated; ask for access on its page at Hugging Face, and then sign in with "
            "`hf auth login` or set HF_TOKEN."
        ),
        errors.RepositoryNotFoundError: (
            f"There is no folder {name}, and Hugging Face shows no model of that name; check the "
            "spelling, or sign in with `hf auth login` if it is private."
        ),
    }
    for kind, sentence in sentences.items():
        if any(isinstance(cause, kind) for cause in causes):
            return CheckpointError(sentence)
    for cause in causes:
        if isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code != 404:
            return CheckpointError(
                f"There is no folder {name}, and Hugging Face answered with status "
                f"{cause.response.status_code} when asked for that model; check the spelling and "
                "your token, or try again later."
            )
    if any(isinstance(cause, errors.LocalEntryNotFoundError) for cause in causes):
        return CheckpointError(
            f"There is no folder {name}, and Hugging Face could not be reached to download it; "
            "check the spelling, the connection and HF_HUB_OFFLINE."
        )
    return None


def _checkpoints_in(folder: Path) -> list[str]:
    files = (each for file in (CONFIG, ADAPTER_CONFIG) for each in folder.glob(f"*/{file}"))
    return sorted({each.parent.name for each in files})


def _locate(name: str, files: tuple[str, ...], revision: str | None) -> Source | None:
    """Return the folder, or else the repository if it has any of these files."""
    path = Path(name).expanduser()
    if not name.strip():
        raise CheckpointError("Name a checkpoint’s folder, or a model on Hugging Face.")
    if path.is_dir():
        return Source(str(path))
    if path.suffix.lower() == ".gguf":
        raise gguf_error(name)
    if path.exists():
        raise CheckpointError(f"{name} is a file; name the folder that holds the checkpoint.")
    if not _HUB_NAME.fullmatch(name):
        raise CheckpointError(
            f"There is no folder {name}, and a name on Hugging Face has the form OWNER/MODEL."
        )
    from huggingface_hub import errors, hf_hub_download

    is_offline, failure = not _hub_answers(name, files[0]), None
    for file in files:
        try:
            # The cache keeps each file in a folder that is named for its commit.
            found = hf_hub_download(name, file, revision=revision, local_files_only=is_offline)
            return Source(name, Path(found).parent.name, is_offline)
        except errors.RemoteEntryNotFoundError:
            continue
        except Exception as error:  # The client passes on the errors of its HTTP library.
            failure = failure or error
    if failure:
        raise hub_error(name, failure) or CheckpointError(
            f"{name} could not be downloaded from Hugging Face: {first_sentence(failure)}."
        ) from failure
    return None


def _hub_answers(name: str, file: str) -> bool:
    """Ask once. With no network, the libraries would retry for a minute before using the cache."""
    from httpx2 import TransportError
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        with suppress(errors.HfHubHTTPError):
            get_hf_file_metadata(hf_hub_url(name, file))
    except (TransportError, errors.OfflineModeIsEnabled):
        return False
    return True
