"""`subwords` and `balanced`, on tables of pieces that are made here."""

import json
import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

import ensemble_tagger as et
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.pieces import INSIDE, MEAN, ROLES, cut_words, piece_keys

WORDS = ["".join(letters) for letters in product("bdgk", "aeiou", "lmnr", "aeiou")]
TELUGU = ["▁క", "ము", "▁aక"]


def write_table(folder, tags):
    """Each word is a piece, whose vector alone tells its tag: the spelling does not."""
    random = np.random.default_rng(0)
    numbers = random.permutation(len(WORDS)) % tags
    vectors = random.normal(size=(tags, 48))[numbers] + random.normal(0, 0.3, (len(WORDS), 48))
    others = ["<unk>", "▁", *"abdegiklmnorsu.", *TELUGU]
    pieces = [*others, *(f"▁{word}" for word in WORDS)]
    table = np.vstack([random.normal(0, 0.1, (len(others), 48)), vectors]).astype(np.float32)
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    model = {"unk_id": 0, "vocab": [[piece, -5.0] for piece in pieces]}
    (folder / "tokenizer.json").write_text(json.dumps({"model": model}))
    tagged = [(WORDS[at], f"T{numbers[at]}") for at in random.permutation(len(WORDS))]
    sentences = [tagged[start : start + 5] for start in range(0, len(tagged), 5)]
    return sentences[:60], sentences[60:]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    return folder, *write_table(folder, 3)


@pytest.fixture(scope="module")
def fitted(table):
    return et.SubwordTagger(model=table[0]).fit(table[1])


def test_balanced_tags_unknown_words_from_its_file_alone(table, tmp_path):
    folder, train, test = table
    copy = shutil.copytree(folder, tmp_path / "table")
    tagger = et.make_tagger("balanced").set_params(subwords__model=copy).fit(train)
    assert tagger.score(test) > 0.95 and et.make_tagger("default").fit(train).score(test) < 0.6
    tagger.save(tmp_path / "model.etm")
    shutil.rmtree(copy)
    script = (
        f"import sys, ensemble_tagger as et; print(et.load('model.etm').score({test}))\n"
        "print({'torch', 'huggingface_hub', 'safetensors', 'sklearn'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.split() == [str(tagger.score(test)), "set()"], result.stderr


def test_many_tags_share_the_tables_columns(tmp_path):
    train, test = write_table(tmp_path, 40)
    tagger = et.SubwordTagger(model=tmp_path, C=1).fit(train)
    assert tagger.score(test) > 0.9 and tagger.table_.shape[1] < 40


@pytest.mark.parametrize("side", [-1, 1])
def test_it_reads_a_neighbours_vector_within_the_sentence(table, side):
    def shifted(sentences):
        return [
            [
                (word, pairs[at + side][1] if 0 <= at + side < 5 else None)
                for at, (word, _) in enumerate(pairs)
            ]
            for pairs in sentences
        ]

    tagger = et.SubwordTagger(model=table[0]).fit(shifted(table[1]))
    assert tagger.score(shifted(table[2])) > 0.9
    sentences = [WORDS[:2], WORDS[2:3], WORDS[3:5]]
    assert np.array_equal(tagger.predict_proba(sentences)[1], tagger.predict_proba(sentences[1:2])[0])


def test_it_keeps_only_the_pieces_of_the_corpuss_scripts(table, fitted):
    stray = et.SubwordTagger(model=table[0]).fit([*table[1], [("కము", "T0")]])
    both = et.SubwordTagger(model=table[0]).fit([*table[1], [("కము" * 20, "T0")]])
    assert len(fitted.pieces_) == len(stray.pieces_) == len(both.pieces_) - len(TELUGU)


def test_a_lower_prior_favours_rare_tags(table):
    train = [*table[1], [("bala", "RARE")]]
    full, half = (et.SubwordTagger(model=table[0], prior=prior).fit(train) for prior in (1, 0.5))
    assert half.predict_proba([["x"]])[0][0, 0] > 2 * full.predict_proba([["x"]])[0][0, 0]


def test_odd_words_and_tiny_corpora(table, fitted):
    odd = [[], ["😀", "", "\u200d", " ", "a b", "x\ny", "\ud800", "\ufdfa", "a" * 5000], ["bala"] * 300]
    taggers = [et.SubwordTagger(model=table[0]).fit([[(word, "X")]]) for word in ("a", "\u200d", "😀")]
    for tagger in (fitted, *taggers):
        assert tagger.predict([]) == [] and tagger.predict([[]]) == [[]]
        assert np.allclose(np.vstack(tagger.predict_proba(odd)).sum(axis=1), 1, atol=1e-3)


def test_arrays_of_the_wrong_shape_are_refused(fitted):
    state = fitted.get_state()
    for name, array in state.items():
        with pytest.raises(ValueError):
            et.SubwordTagger().restore(fitted.inventory, {**state, name: array[:-1]})


def test_a_model_of_another_kind_is_named(table, tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"type": "WordPiece", "vocab": {}}}))
    with pytest.raises(et.ModelError, match="not SentencePiece"):
        et.SubwordTagger(model=tmp_path).fit(table[1])


@given(st.sets(st.text("▁abc", min_size=2, max_size=4), max_size=30), st.text("abc", min_size=1, max_size=12))
def test_words_are_cut_as_the_tokenizers_library_cuts_them(needs, longer, word):
    pieces = ["<unk>", *"▁abc", *sorted(longer)]
    scores = np.random.default_rng(0).uniform(-9, -1, len(pieces)).astype(np.float32)
    library = needs("tokenizers").models.Unigram(list(zip(pieces, scores.tolist(), strict=True)), 0)
    _, rows, _ = cut_words(word + "\n", KeyTable(piece_keys(pieces[1:])).slots, scores[1:])
    best, inside = ([pieces[row // ROLES] for row in rows if row % ROLES == role] for role in (MEAN, INSIDE))
    # Cuts into the same pieces in another order tie.
    assert sorted(best) == sorted(token.value for token in library.tokenize("▁" + word) if token.value != "▁")
    assert set(inside) == {piece for piece in pieces if piece in "▁" + word}
