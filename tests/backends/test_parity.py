"""On real text, our kernels give the tags that the training library's own inference gives."""

from itertools import chain, pairwise
from pathlib import Path

import nltk
import numpy as np
import pycrfsuite
import pytest
import sklearn.linear_model
import sklearn.svm
import sklearn_crfsuite
from scipy.sparse import csr_matrix, hstack

import ensemble_tagger as et
from ensemble_tagger.backends.linear.base import feature_matrix


@pytest.fixture(scope="module")
def data(corpora):
    hungarian = et.load_dataset("hu_szeged")
    return hungarian.train[:150], hungarian.dev[:150]


@pytest.fixture
def spy(monkeypatch):
    """Collects the library's fitted models, which the backends throw away."""

    def watch(kind, then=lambda model: model):
        seen, fit = [], kind.fit
        monkeypatch.setattr(kind, "fit", lambda model, *data: seen.append(then(fit(model, *data))))
        return seen

    return watch


def features_of(tagger, words):
    batch = tagger.inventory.encode(words)
    return feature_matrix(tagger.space_.extract(batch), len(tagger.space_.table)), batch.offsets


def tag_ids(tagger, words):
    return [tagger.classes_.index(tag) for tag in chain.from_iterable(tagger.predict(words))]


def test_crf(data, spy, tmp_path):
    train, dev = data
    spy(
        sklearn_crfsuite.CRF,
        lambda model: (tmp_path / "crf").write_bytes(Path(model.modelfile.name).read_bytes()),
    )
    tagger = et.CRFTagger(algorithm="lbfgs").fit(train)
    library = pycrfsuite.Tagger()
    library.open(str(tmp_path / "crf"))
    matrix, offsets = features_of(tagger, dev.words)
    items = [dict(zip(map(str, row.indices), row.data, strict=True)) for row in matrix]
    expected, marginals = [], []
    for start, stop in pairwise(offsets):
        expected += map(int, library.tag(items[start:stop]))
        marginals += [
            [library.marginal(str(tag), at) for tag in range(len(tagger.classes_))]
            for at in range(stop - start)
        ]
    assert tag_ids(tagger, dev.words) == expected
    np.testing.assert_allclose(np.vstack(tagger.predict_proba(dev.words)), marginals, atol=2e-3)


def test_maxent(data, spy):
    train, dev = data
    models = spy(sklearn.linear_model.LogisticRegression)
    tagger = et.MaxEntTagger(algorithm="lbfgs").fit(train)
    matrix, offsets = features_of(tagger, dev.words)
    tags, tokens = len(tagger.classes_), matrix.shape[0]
    # The library's answer for every token after each previous tag; the last stands for none.
    after = np.log(
        [
            models[0].predict_proba(hstack([matrix, csr_matrix(np.tile(previous, (tokens, 1)))]))
            for previous in np.eye(tags + 1, tags)
        ]
    )
    expected = []
    for start, stop in pairwise(offsets):
        scores, paths = after[-1, start], [[tag] for tag in range(tags)]
        for token in range(start + 1, stop):
            steps = scores[:, None] + after[:-1, token]
            scores, paths = steps.max(0), [[*paths[best], tag] for tag, best in enumerate(steps.argmax(0))]
        expected += paths[scores.argmax()]
    assert tag_ids(tagger, dev.words) == expected


def test_svm(data, spy):
    train, dev = data
    models = spy(sklearn.svm.LinearSVC)
    tagger = et.SVMTagger(algorithm="liblinear").fit(train)
    assert tag_ids(tagger, dev.words) == models[0].predict(features_of(tagger, dev.words)[0]).tolist()


@pytest.mark.parametrize("order", [1, 2, 3])
def test_ngram(data, order):
    train, dev = data
    pairs = [list(zip(*sentence, strict=True)) for sentence in zip(train.words, train.tags, strict=True)]
    library = nltk.DefaultTagger("NOUN")
    for kind in (nltk.UnigramTagger, nltk.BigramTagger, nltk.TrigramTagger)[:order]:
        library = kind(pairs, backoff=library)
    tagger = et.NGramTagger(order).fit(pairs)
    words = tagger.inventory.encode(dev.words).word_lists()  # with unseen marks read as seen ones
    assert tagger.tag_sents(words) == library.tag_sents(words)
