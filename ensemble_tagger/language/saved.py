"""Opens the language that a model file keeps."""

import warnings

from ensemble_tagger.errors import DataWarning, LanguageError
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.registry import registered_language


def language_from_state(state: object) -> Language:
    """The reverse of `Language.to_state`."""
    if state == {}:
        return NO_LANGUAGE
    from pydantic import ValidationError

    from ensemble_tagger.language.plugin.settings import State

    try:
        saved = State.model_validate(state)
    except ValidationError as error:
        mistake = error.errors()[0]
        raise LanguageError(f"the saved language is damaged at {mistake['loc']}: {mistake['msg']}") from None
    language = Language(saved.settings, saved.files).with_script(saved.script)
    return _restore_code(language, saved.package.name, saved.package.version) if saved.package else language


def _restore_code(language: Language, package: str, version: str) -> Language:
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
