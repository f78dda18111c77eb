"""What a MODEL argument may name: a model file, a run's folder, a ready model, or a language's rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ensemble_tagger.errors import ModelError
from ensemble_tagger.experiment.folder import MODEL
from ensemble_tagger.language.plugin.folder import SETTINGS_FILE
from ensemble_tagger.language.registry import language_codes, load_language
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.outputs.named import MODEL_SUFFIX, holds_model
from ensemble_tagger.pipeline.ready import names_ready_model, ready_model


def is_model_file(path: Path) -> bool:
    """Whether it is meant as one; it may still be missing or damaged."""
    return path.suffix == MODEL_SUFFIX or (path.is_file() and holds_model(path))


def model_file(name: str) -> Path:
    """A ready model is built now, if this is its first use."""
    if names_ready_model(name):
        return ready_model(name)
    path = Path(name)
    return path / MODEL if (path / MODEL).is_file() else path


def names_language(name: str) -> bool:
    path = model_file(name)
    if not path.exists():
        return name in language_codes()
    return path.name == SETTINGS_FILE or (path / SETTINGS_FILE).is_file()


def find_model(name: str, gold_tags: Sequence[str | None] = (), lemmas: bool = False) -> Path | Tagger:
    """The model's file, or a language's rules, which answer in the tagset of any `gold_tags`.

    With `lemmas`, a language gives its stems too.
    """
    if names_language(name):
        from ensemble_tagger.backends.rules.tagger import RuleTagger

        language = load_language(name)
        tagset = language.tagsets.closest(gold_tags) if gold_tags else None
        rules = RuleTagger(language=language, tagset=tagset)
        if lemmas and language.analyses_words:
            return make_tagger("pipeline", steps=["tag", "lemma"], tagger=rules, language=language).fit(
                [], []
            )
        return rules.fit([], [])
    path = model_file(name)
    if path.is_dir():
        raise ModelError(f"the folder {name} holds neither a run's {MODEL} nor a {SETTINGS_FILE}")
    return path


def open_model(name: str, script: str | None = None, gold_tags: Sequence[str | None] = ()) -> Tagger:
    found = find_model(name, gold_tags)
    tagger = found if isinstance(found, Tagger) else load(found)
    return tagger.with_script(script) if script else tagger


def untrained(
    tagger: str, layers: str | None, reads: Sequence[str] | None, borrow: Sequence[str] | None, **options: Any
) -> Tagger:
    """The model that --tagger, --layers, --reads and --borrow ask for."""
    from ensemble_tagger.pipeline.borrowing import borrowing

    spec = borrowing(tagger, *map(_source, borrow)) if borrow else tagger
    if layers is None and not reads:
        return make_tagger(spec, **options)
    return make_tagger("pipeline", steps=layers, tagger=spec, reads=reads or (), **options)


def _source(name: str) -> str:
    """A run's folder stands for its model. A ready model is built only when training needs it."""
    return name if names_ready_model(name) else str(model_file(name))
