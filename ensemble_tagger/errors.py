"""Errors and warnings that are meant for users."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class EnsembleTaggerError(Exception):
    """A mistake that the user can put right; the message says how."""


class ConfigError(EnsembleTaggerError, ValueError):
    """A wrong option, name or YAML file."""


class DataError(EnsembleTaggerError, ValueError):
    """A corpus or text that cannot be read, written or used."""


class LanguageError(EnsembleTaggerError, ValueError):
    """A language that is missing, or a mistake in its files."""


class ModelError(EnsembleTaggerError, ValueError):
    """A model that is not fitted, or a model file that cannot be saved or opened."""


class DataWarning(UserWarning):
    """A flaw in the data that does not stop the work."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """Word the refusal of a name, with the nearest valid one."""
    choices = {choice.lower(): choice for choice in sorted(valid)}
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{choices[nearest[0]]}'?" if nearest else ""
    listing = f" Choose from: {', '.join(choices.values())}." if 0 < len(choices) <= 40 else ""
    return f"unknown {kind} {name!r}.{hint}{listing}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides, or name the extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise EnsembleTaggerError(
            f"this needs the '{extra}' extra ({error}). In the project's folder: pip install '.[{extra}]'"
        ) from error


def import_compiled(module: str, package: str, user: str) -> ModuleType:
    """Import a library that is installed with us only on the systems that it has wheels for."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise EnsembleTaggerError(
            f"{user} needs {package} ({error}), which has no ready-made build for some systems. "
            f"With a C++ compiler at hand: pip install {package}"
        ) from error
