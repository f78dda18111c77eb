"""A first config for a corpus."""

import math
import os
from pathlib import Path
from typing import Any

import yaml

from ensemble_tagger.analysis.validation import split_folds
from ensemble_tagger.corpus.datasets import file_or_dataset
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.errors import ConfigError
from ensemble_tagger.files import FilePath, atomic_write
from ensemble_tagger.language.registry import language_codes, load_language

_TEMPLATE = """\
# Run this with `ensemble-tagger run`. Paths are relative to this file.

# Optional: an installed language ({codes}), or the path of a language folder.
{language}

data:
  # {sentences:,} sentences, {tokens:,} tokens and {tags:,} tags.
  train: {train}
{reading}\
  # What to score on: a tagged test file, or several by name as in {{news: a.txt, stories: b.txt}}.
  {test}
  # Cross-validation on train needs no test file, but trains once more for each fold.
  {cv}
  # dev: dev.txt    # tagged text that backends may use to decide when to stop
  # raw: text.txt   # untagged text, for the backends that learn from it

# A preset (default, fast, balanced, accurate) or a backend. An ensemble of your own looks like this:
#   tagger:
#     type: stacking
#     members: [rules, {{type: brill, max_rules: 200}}, maxent, hmm, crf]
tagger: default

# More taggers to score on the same sentences, each with a significance test.
# compare: [fast, hmm]

seed: 0
"""


def init_config(
    corpus: FilePath,
    path: FilePath,
    *,
    test: FilePath | None = None,
    language: str | None = None,
    **reading: Any,
) -> None:
    """Write a commented config for a corpus, once it is known to read. An existing file is never replaced."""
    if os.path.lexists(path):
        raise ConfigError(f"{path} already exists; name another file with --output")
    folder = Path(path).resolve().parent
    if folder.is_relative_to(Path(corpus).resolve()):
        raise ConfigError(
            f"{path} would be read as part of the corpus; put it outside that folder with --output"
        )

    def relative(file: FilePath) -> str:
        if file_or_dataset(file) != file:
            return _as_yaml(os.fspath(file))
        absolute = Path(file).resolve()
        return _as_yaml(
            (absolute.relative_to(folder) if absolute.is_relative_to(folder) else absolute).as_posix()
        )

    load_language(language)
    train = read_corpus(file_or_dataset(corpus), **reading)
    if test:
        read_corpus(file_or_dataset(test, "test"), **reading)
    else:
        split_folds(train, 5)
    if language:
        language = _as_yaml(language) if language in language_codes() else relative(language)
    text = _TEMPLATE.format(
        codes=", ".join(language_codes()),
        language=f"language: {language}" if language else "# language: te",
        sentences=len(train),
        tokens=train.token_count,
        tags=len({tag for tags in train.tags for tag in tags} - {None}),
        train=relative(corpus),
        reading="".join(f"  {option}: {_as_yaml(value)}\n" for option, value in reading.items() if value),
        test=f"test: {relative(test)}" if test else "# test: test.txt",
        cv="# cv: 5" if test else "cv: 5",
    )
    with atomic_write(path) as file:
        file.write(text.encode())


def _as_yaml(value: object) -> str:
    """Quoted only where it must be: a Windows path that is typed between double quotes does not read."""
    return yaml.safe_dump(value, allow_unicode=True, width=math.inf).removesuffix("...\n").strip()
