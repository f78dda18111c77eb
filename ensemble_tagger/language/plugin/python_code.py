"""A plugin's Python code. A model file only names its package: the code comes from the registry."""

import inspect
import warnings
from importlib import metadata

from ensemble_tagger.errors import DataWarning, LanguageError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.registry import registered_language


def package_of(code: object) -> dict[str, str]:
    """The distribution that holds a function, or else its top-level module."""
    module = getattr(inspect.getmodule(getattr(code, "func", code)), "__name__", "__main__").partition(".")[0]
    for name in metadata.packages_distributions().get(module, ()):
        return {"name": name, "version": metadata.version(name)}
    return {"name": module, "version": "unpackaged"}


def restore_code(language: Language, package: str, version: str) -> Language:
    """A saved language, with the Python code of the plugin that now has its code."""
    needs = f"this model needs the Python code of the language '{language.code}' from {package} ({version})"
    try:
        plugin = registered_language(language.code)
    except LanguageError as error:
        raise LanguageError(f"{needs}. Install it, or call register_language first: {error}") from None
    if plugin.package is None or plugin.package["name"] != package:
        raise LanguageError(f"{needs}, but another plugin is registered under that code")
    if plugin.package["version"] != version:
        found = f"{needs}, but version {plugin.package['version']} is installed, so its tags may differ"
        warnings.warn(found, DataWarning, stacklevel=2)
    return language.with_code(plugin.analyser, plugin.tokenizer)
