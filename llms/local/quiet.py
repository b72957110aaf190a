"""Keep the libraries quiet and discreet while civiq uses them, and restore their settings after."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def libraries() -> Iterator[None]:
    """Hide the libraries' advice. Whatever in it would spoil a result, civiq checks for itself."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        for logger in map(logging.getLogger, ("transformers", "huggingface_hub")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


@contextmanager
def loading(*, trust_remote_code: bool = False) -> Iterator[None]:
    """Let the libraries ask Hugging Face for a checkpoint's files, and for nothing else.

    By default they also report on this machine, ask a service to convert old weights, and download
    compiled kernels. Progress bars show on a terminal only.
    """
    import transformers
    from huggingface_hub import constants

    with ExitStack() as stack:
        stack.enter_context(libraries())
        stack.callback(
            setattr, constants, "HF_HUB_DISABLE_TELEMETRY", constants.HF_HUB_DISABLE_TELEMETRY
        )
        constants.HF_HUB_DISABLE_TELEMETRY = True
        stack.enter_context(_variable("DISABLE_SAFETENSORS_CONVERSION", "1"))
        if not trust_remote_code:
            stack.enter_context(_variable("USE_HUB_KERNELS", "0"))
        if transformers.logging.is_progress_bar_enabled() and not sys.stderr.isatty():
            stack.callback(transformers.logging.enable_progress_bar)
            transformers.logging.disable_progress_bar()
        yield


@contextmanager
def _variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
