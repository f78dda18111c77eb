import contextlib
import functools
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.corpus.folds import fold_numbers
from ensemble_tagger.corpus.formats.catalogue import FORMATS

pytestmark = pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")

TAGGED_FORMATS = [format for format in FORMATS if format != "tokens"]
TAGS = st.sampled_from(["NOUN", "Neg", "PRP$", ".", "3PSF", "np-tl"])
WORDS = st.text(st.characters(categories=["Ll", "Lo", "Mn"]), min_size=1, max_size=6) | st.sampled_from(
    ["#", "/", "1/2", "_", "a_b", "|", "\\", '"', "'", ",", ";", "NA", "007", "=a", "))", "<", "word", "."]
)
ANY_TEXT = st.text(max_size=5) | st.text(" \t\r\n#_/<>(\"',1A\ufeff", max_size=4)


def corpora_of(words, tags):
    sentences = st.lists(st.lists(st.tuples(words, tags), min_size=1, max_size=5), min_size=1, max_size=4)
    return sentences.map(
        lambda pairs: et.Corpus(
            *([[pair[side] for pair in sentence] for sentence in pairs] for side in (0, 1))
        )
    )


def as_bytes(corpus, format):
    stream = io.BytesIO()
    et.write_corpus(corpus, stream, format)
    return stream.getvalue()


@pytest.mark.parametrize("format", TAGGED_FORMATS)
@given(corpus=corpora_of(WORDS, TAGS | st.none()))
def test_round_trip(format, corpus):
    # Inline formats refuse a run of one-word sentences that would read back as a column of tokens.
    assume(len(corpus) < 3 or max(map(len, corpus.words)) > 1)
    assert et.read_corpus(io.BytesIO(as_bytes(corpus, format)), format) == corpus


@pytest.mark.parametrize("format", TAGGED_FORMATS)
@given(corpus=corpora_of(WORDS, TAGS))
def test_what_we_write_is_recognised(format, corpus):
    corpus += et.Corpus([["Dogs", "bark"]], [["NOUN", "VERB"]])
    assert et.read_corpus(io.BytesIO(as_bytes(corpus, format))) == corpus


@pytest.mark.parametrize("format", ["slash", "underscore", "backslash", "pipe"])
@pytest.mark.parametrize(
    "corpus",
    [
        et.Corpus([["a", "b", "c", "#"]] * 4, [["Neg", "Neg", "NOUN", "SYM"]] * 4),
        et.Corpus([["a", "1/2", "1/2"], ["Dogs", "bark"]], [["3PSF", "NOUN", "NOUN"], ["NOUN", "VERB"]]),
    ],
    ids=["like columns", "like ids and slashes"],
)
def test_a_short_inline_file_is_not_taken_for_its_lookalike(format, corpus):
    assert et.read_corpus(io.BytesIO(as_bytes(corpus, format))) == corpus


@pytest.mark.parametrize("format", TAGGED_FORMATS)
@given(corpus=corpora_of(ANY_TEXT, TAGS) | corpora_of(WORDS, ANY_TEXT))
def test_any_text_round_trips_or_is_refused(format, corpus):
    try:
        data = as_bytes(corpus, format)
    except et.DataError:
        return
    assert et.read_corpus(io.BytesIO(data), format) == corpus


@functools.cache
def valid_file(format):
    sample = et.Corpus([["a", "b"], ["#"]], [["X", None], ["Y"]], [["B-NP", "I-NP"], ["O"]], [[0, 1], [0]])
    return as_bytes(sample, format)


@pytest.mark.parametrize("format", FORMATS)
@given(data=st.data())
def test_any_bytes_give_a_corpus_or_our_error(format, data):
    valid = valid_file(format)
    start, size = data.draw(st.integers(0, len(valid))), data.draw(st.integers(0, 8) | st.just(len(valid)))
    junk = data.draw(st.binary(max_size=20) | ANY_TEXT.map(lambda text: text.encode(errors="ignore")))
    damaged = valid[:start] + junk + valid[start + size :]
    for declared in (format, None):
        with contextlib.suppress(et.EnsembleTaggerError):
            corpus = et.read_corpus(io.BytesIO(damaged), declared)
            assert all(words and all(words) for words in corpus.words)
        with contextlib.suppress(et.EnsembleTaggerError):
            reader = et.SentenceReader(io.BytesIO(damaged), declared, for_tagging=True)
            with et.SentenceWriter(io.BytesIO(), reader.format) as writer:
                writer.write(reader)


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=2), max_size=30), st.integers(1, 6))
def test_folds_are_contiguous_and_keep_duplicates_together(words, k):
    folds = fold_numbers(words, k)
    fold_of = {tuple(sentence): fold for sentence, fold in zip(words, folds, strict=True)}
    assert folds == [fold_of[tuple(sentence)] for sentence in words]
    assert list(fold_of.values()) == sorted(fold_of.values())
    assert set(folds) == set(range(min(k, len(fold_of))))
