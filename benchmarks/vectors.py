"""Keeps the default encoder's vectors on disk, since encoding the suite takes ten minutes."""

import atexit
import functools
import os
import shelve

import ensemble_tagger as et
from benchmarks.common import CACHE
from ensemble_tagger.backends.neural.pretrained import open_encoder


@functools.cache
def keep_vectors() -> None:
    """From now on, times in this process leave out the encoding of sentences that an earlier run saw."""
    options = et.EncoderTagger()
    encoder = open_encoder(os.fspath(options.model), options.revision, options.layers, options.precision)
    CACHE.mkdir(exist_ok=True)
    shelf = shelve.open(str(CACHE / f"vectors-{encoder.revision}-{options.layers}-{encoder.precision}"))  # noqa: SIM115
    atexit.register(shelf.close)
    shelf.update(encoder.remembered)
    encoder.remembered = shelf
