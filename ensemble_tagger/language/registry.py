"""Finds a language by its code or its folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ensemble_tagger.errors import LanguageError, unknown_name
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.plugin.folder import read_folder

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

LanguageSpec = str | os.PathLike[str] | Mapping[str, str | None] | Language | None

_registered: dict[str, Language] = {}


def load_language(language: LanguageSpec, script: str | None = None) -> Language:
    """The language with this code or in this folder; `{"code": "te", "script": "wx"}` also names a script."""
    if isinstance(language, Mapping):
        for key in language.keys() - {"code", "script"}:
            raise LanguageError(unknown_name("language key", key, ["code", "script"]))
        return load_language(language.get("code"), script or language.get("script"))
    if script is not None:
        return load_language(language).with_script(script)
    if language is None or isinstance(language, Language):
        return language or NO_LANGUAGE
    if not isinstance(language, str | os.PathLike):
        raise LanguageError(f"a language is a code or a folder, not {language!r:.60}")
    if isinstance(language, str) and language in language_codes():
        return registered_language(language)
    path = os.path.expanduser(language)  # noqa: PTH111 (Path raises on unknown users and long names)
    if not isinstance(language, str) or os.path.exists(path):  # noqa: PTH110
        return read_folder(Path(path))
    raise LanguageError(
        f"{unknown_name('language', language, language_codes())} No folder has that name either"
    )


def register_language(language: LanguageSpec) -> Language:
    """Make a folder, or a language with Python code, known by its code for the rest of this process."""
    loaded = load_language(language)
    _registered[loaded.code] = loaded
    return loaded


def language_codes() -> list[str]:
    """The codes of all plugins, none of which is imported for this."""
    return sorted({*_registered, *_entry_points()})


def registered_language(code: str) -> Language:
    if code in _registered:
        return _registered[code]
    entry_point = _entry_points().get(code)
    if entry_point is None:
        raise LanguageError(unknown_name("language", code, language_codes()))
    try:
        plugin = entry_point.load()
        plugin = plugin() if callable(plugin) else plugin
        return plugin if isinstance(plugin, Language) else read_folder(Path(plugin))
    except (Exception, SystemExit) as error:  # anything can go wrong in others' code
        raise LanguageError(
            f"the language plugin '{code}' ({entry_point.value}) is broken: {error}"
        ) from error


def _entry_points() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {each.name: each for each in entry_points(group="ensemble_tagger.languages")}
