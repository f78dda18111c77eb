"""Ready models: each has a name, is built from public data on first use, and is then kept."""

import logging
import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from ensemble_tagger import __version__
from ensemble_tagger.backends.neural.hub import DEFAULT_MODEL
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.datasets import (
    DATASETS,
    cache_folder,
    dataset_paths,
    is_dataset_name,
    language_and_licence,
)
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.errors import ConfigError, ModelError, import_extra, unknown_name
from ensemble_tagger.language.registry import language_codes
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger

UNIVERSAL_SOURCES = [
    "te_mtg", "pa_puntb", "ta_ttb", "mr_ufal", "hu_szeged", "tr_imst",
    "vi_vtb", "swa_masakha", "wo_wtb", "yor_masakha",
]  # fmt: skip
_LOG = logging.getLogger(__name__)
_INVERSE_PENALTY = 0.001
_TOKENS_OF_EACH = 5_000  # about equal shares, lest the habits of one treebank prevail


def universal(sources: Iterable[str] = UNIVERSAL_SOURCES, model: str = DEFAULT_MODEL) -> Tagger:
    """A tagger of UPOS for any language that the encoder knows, from a sample of each named dataset."""
    from ensemble_tagger.backends.neural.encoder import EncoderTagger

    import_extra("transformers", "neural")  # said before any download
    samples = [_sample(read_corpus(dataset_paths(name)["train"])) for name in sources]
    words, tags = (
        [row for each in samples for row in each.words],
        [row for each in samples for row in each.tags],
    )
    tagger = EncoderTagger(model=model, C=_INVERSE_PENALTY)
    data = tagger.training_set(Corpus(words, tags, tag_layer="upos"))
    # How these languages spell, split and join their words is no guide to another's.
    inventory = replace(data.inventory, segmenter=Segmenter.learn([]), respeller=None, unknown_share=None)
    return tagger.restore(inventory, tagger.learned(data, [each.token_count for each in samples]))


def _sample(corpus: Corpus) -> Corpus:
    order = random.Random(0).sample(range(len(corpus)), len(corpus))
    totals = accumulate(len(corpus.words[index]) for index in order)
    return corpus[[index for index, total in zip(order, totals, strict=True) if total <= _TOKENS_OF_EACH]]


def _trained_on(dataset: str) -> Tagger:
    """Every layer of a dataset's training split, with the plugin of its language if there is one."""
    corpus, (code, licence) = read_corpus(dataset_paths(dataset)["train"]), language_and_licence(dataset)
    plugin = code if code in language_codes() else None
    helped = f", with the plugin '{plugin}'" if plugin else ""
    _LOG.warning(f"Training on {corpus.token_count:,} tokens of {dataset}{helped}. Their licence: {licence}.")
    return make_tagger("pipeline", steps="all", language=plugin).fit(corpus)


# How to build each model, by the name that may stand for its file. So may the name of any dataset.
READY_MODELS: dict[str, Callable[[], Tagger]] = {"universal": universal}


def names_ready_model(name: str) -> bool:
    """A file or folder of the same name comes first."""
    return (name in READY_MODELS or is_dataset_name(name)) and not Path(name).exists()


def ready_model(name: str) -> Path:
    """The file of "universal", or of a dataset's model. The first call builds it, which may take minutes."""
    if name not in READY_MODELS and not is_dataset_name(name):
        raise ConfigError(unknown_name("ready model", name, [*READY_MODELS, *DATASETS]))
    path = _folder() / f"{name}-{__version__}.etm"
    if not path.is_file():
        _LOG.warning("Building the model '%s'. Later runs find it in %s", name, path)
        (READY_MODELS[name]() if name in READY_MODELS else _trained_on(name)).save(path)
    return path


def as_file(model: Path | Tagger) -> Path:
    """A model's file, or one for a language's rules that stays the same for as long as the language does."""
    if isinstance(model, Path):
        return model
    language = model.inventory.language
    path = _folder(f"rules-{__version__}", language.key[:16]) / f"{language.code}-{len(model.writes)}.etm"
    if not path.is_file():
        model.save(path)
    return path


def _folder(*names: str) -> Path:
    folder = cache_folder("models").joinpath(*names)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            f"cannot keep models in {folder}: {error.strerror}. Set ENSEMBLE_TAGGER_CACHE to another folder"
        ) from error
    return folder
