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
from ensemble_tagger.corpus.datasets import cache_folder, dataset_paths
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.errors import ConfigError, ModelError, import_extra, unknown_name
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.tagger import Tagger

UNIVERSAL_SOURCES = [
    "te_mtg", "pa_puntb", "ta_ttb", "mr_ufal", "hu_szeged", "tr_imst",
    "vi_vtb", "swa_masakha", "wo_wtb", "yor_masakha",
]  # fmt: skip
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


# How to build each model, by the name that may stand for its file.
READY_MODELS: dict[str, Callable[[], Tagger]] = {"universal": universal}


def names_ready_model(name: str) -> bool:
    """A file or folder of the same name comes first."""
    return name in READY_MODELS and not Path(name).exists()


def ready_model(name: str) -> Path:
    """The file of a ready model, such as "universal". The first call builds it, which may take minutes."""
    if name not in READY_MODELS:
        raise ConfigError(unknown_name("ready model", name, READY_MODELS))
    path = cache_folder("models") / f"{name}-{__version__}.etm"
    if not path.is_file():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ModelError(
                f"cannot keep models in {path.parent}: {error.strerror}. "
                "Set ENSEMBLE_TAGGER_CACHE to another folder"
            ) from error
        logging.getLogger(__name__).warning("Building the model '%s'. Later runs find it in %s", name, path)
        READY_MODELS[name]().save(path)
    return path
