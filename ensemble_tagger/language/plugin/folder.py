"""Reads a language folder."""

import functools
import os
import re
import warnings
from fnmatch import fnmatchcase
from pathlib import Path

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError, DataWarning, LanguageError
from ensemble_tagger.files import read_text
from ensemble_tagger.language.language import GRAMMAR_FILE, Language

SETTINGS_FILE = "language.yaml"
_MEANT_AS_LIST = re.compile(r"(?:lexicon|affix|suffix|prefix|rule).*\.(?:txt|tsv|csv|xlsx|docx|rtf)", re.I)
_LISTS = ("lexicon*.txt", "affixes*.txt", "rules*.txt", GRAMMAR_FILE)


def read_folder(path: Path) -> Language:
    """The language in a folder, which may also be named by its `language.yaml`."""
    folder = path.parent if path.name == SETTINGS_FILE else path
    if not (folder / SETTINGS_FILE).is_file():
        raise LanguageError(
            f"{folder} has no {SETTINGS_FILE}. `ensemble-tagger languages new` makes a folder"
        )
    texts, room = [], limits.MAX_LANGUAGE_SIZE
    for file in [folder / SETTINGS_FILE, *_list_files(folder)]:
        texts.append((file.name, read_list(file, room)))
        room -= len(texts[-1][1])
    return _parse(folder, tuple(texts))


def _list_files(folder: Path) -> list[Path]:
    # By stem, so that lexicon.txt comes before lexicon-names.txt.
    files = sorted(folder.glob("*"), key=lambda file: file.stem.lower())
    lists = [file for kind in _LISTS for file in files if fnmatchcase(file.name.lower(), kind)]
    for file in files:
        if file not in lists and _MEANT_AS_LIST.fullmatch(file.name):
            message = f"{file} is not read: a language's files are named {', '.join(_LISTS)}"
            warnings.warn(message, DataWarning, stacklevel=2)
    return lists


def read_list(path: str | os.PathLike[str], room: int = limits.MAX_LANGUAGE_SIZE) -> str:
    """The text of one of a language's files, or of a file of rules."""
    try:
        text = read_text(path, room)
    except DataError as error:
        raise LanguageError(str(error)) from None
    if len(text) > room:
        raise LanguageError(f"{path}: a language may hold {limits.MAX_LANGUAGE_SIZE:,} characters")
    return text.removesuffix("\n")


@functools.lru_cache(maxsize=8)
def _parse(folder: Path, texts: tuple[tuple[str, str], ...]) -> Language:
    """Cached by content, as every fold of a run asks again, and a file may have been edited since."""
    from ensemble_tagger.language.plugin.settings import Settings
    from ensemble_tagger.yaml_file import YamlFile

    document = YamlFile(folder / SETTINGS_FILE, LanguageError)
    return Language(document.validate(Settings), dict(texts[1:]), document.error, f"{folder}{os.sep}")
