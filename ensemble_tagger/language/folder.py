"""Reads a language folder."""

import functools
import os
from pathlib import Path

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError, LanguageError
from ensemble_tagger.files import read_lines
from ensemble_tagger.language.language import GRAMMAR_FILE, Language

SETTINGS_FILE = "language.yaml"
_LISTS = ("lexicon*.txt", "affixes*.txt", "rules*.txt", GRAMMAR_FILE)


def read_folder(path: Path) -> Language:
    """The language in a folder, which may also be named by its `language.yaml`."""
    folder = path.parent if path.name == SETTINGS_FILE else path
    if not (folder / SETTINGS_FILE).is_file():
        raise LanguageError(
            f"{folder} has no {SETTINGS_FILE}. `ensemble-tagger languages new` makes a folder"
        )
    # By stem, so that lexicon.txt comes before lexicon-names.txt.
    lists = [file for kind in _LISTS for file in sorted(folder.glob(kind), key=lambda file: file.stem)]
    texts, room = [], limits.MAX_LANGUAGE_SIZE
    for file in [folder / SETTINGS_FILE, *lists]:
        texts.append((file.name, read_text(file, room)))
        room -= len(texts[-1][1])
    return _parse(folder, tuple(texts))


def read_text(path: str | os.PathLike[str], room: int = limits.MAX_LANGUAGE_SIZE) -> str:
    lines = []
    try:
        for line in read_lines(path):
            lines.append(line.rstrip("\n"))
            room -= len(line) + 1
            if room < 0:
                raise LanguageError(f"{path}: a language may hold {limits.MAX_LANGUAGE_SIZE:,} characters")
    except DataError as error:
        raise LanguageError(str(error)) from None
    return "\n".join(lines)


@functools.lru_cache(maxsize=8)
def _parse(folder: Path, texts: tuple[tuple[str, str], ...]) -> Language:
    """Cached by content, as every fold of a run asks again, and a file may have been edited since."""
    from ensemble_tagger.language.settings import Settings
    from ensemble_tagger.yaml_file import YamlFile

    document = YamlFile(folder / SETTINGS_FILE, LanguageError)
    return Language(document.validate(Settings), dict(texts[1:]), document.error, f"{folder}{os.sep}")
