import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.engine.features import edits
from ensemble_tagger.pipeline.kinds.lemmas import Edit
from ensemble_tagger.pipeline.steps.lemma_candidates import keys_of

WORDS = st.text("abcABİßΣé ", min_size=1, max_size=6)


@pytest.fixture(scope="module")
def tamil(corpora):
    return et.load_dataset("ta_ttb")


@pytest.fixture(scope="module")
def model(tamil):
    return et.Pipeline(["upos", "feats", "lemma"], tagger="fast").fit(tamil.train)


@given(WORDS, WORDS)
def test_an_edit_makes_the_lemma_that_it_was_taken_from(word, lemma):
    assert Edit.between(word, lemma).applied(word) == lemma


@given(
    st.lists(st.tuples(*[st.text("ab", max_size=2)] * 4), min_size=1, unique=True),
    st.lists(st.text("ab", max_size=4)),
)
def test_the_kernel_finds_just_the_edits_that_fit(listed, words):
    fits = edits.EditTable(listed).fits(edits.Lines.of("".join(f"{word}\n" for word in words)))
    for word, start, stop in zip(words, fits.starts, fits.starts[1:], strict=False):
        wanted = {
            number: new_start + word[len(start) : len(word) - len(end)] + new_end
            for number, (start, new_start, end, new_end) in enumerate(listed)
            if word.startswith(start) and word[len(start) :].endswith(end)
        }
        found = dict(zip(fits.edits[start:stop].tolist(), fits.keys[start:stop, edits.RESULT], strict=True))
        assert found == dict(zip(wanted, keys_of(list(wanted.values())), strict=True))


def test_it_beats_udpipe_on_a_treebank_and_udtools_agrees(model, tamil, needs):
    udeval = needs("udtools.udeval")
    layers = et.evaluate(model, tamil.test).layers
    assert layers["feats"].score > 0.85  # UDPipe 1 has 83.7% and 87.9%
    assert layers["lemma"].score > 0.91
    output = io.BytesIO()
    et.FileTagger(model).tag(tamil.paths["test"], output)
    texts = tamil.paths["test"].read_text(encoding="utf-8"), output.getvalue().decode()
    theirs = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "file", {}) for text in texts))
    for ours, name in (("upos", "UPOS"), ("feats", "UFeats"), ("lemma", "Lemmas")):
        assert layers[ours].score == pytest.approx(theirs[name].f1)


def test_features_agree_with_the_tags_and_cost_them_nothing(model, tamil):
    def pairs(corpus):
        return {
            pair
            for row in zip(corpus.tags, corpus.layers["feats"], strict=True)
            for pair in zip(*row, strict=True)
        }

    found = model.analyse(tamil.test.words)
    assert found.tags == et.make_tagger("fast").fit(tamil.train).predict(tamil.test.words)
    all_verbs = model.analyse(tamil.test.words, [["VERB"] * len(words) for words in tamil.test.words])
    assert pairs(found) | pairs(all_verbs) <= pairs(tamil.train)


def test_a_sentence_gets_the_same_layers_alone(model, tamil):
    odd = [[], ["😀", "\u200d", "a b", "x\ny", "q" * 5000], ["ABC", "Abc", "١٢٣"]]
    together = model.analyse([*tamil.test.words[:10], *odd])
    assert together == sum(
        (model.analyse([words]) for words in together.words[1:]), model.analyse(together.words[:1])
    )
    assert together.layers["lemma"][-1][2] == "١٢٣"


def test_features_are_sorted_whatever_the_corpus_did():
    corpus = et.Corpus(
        [["a"]] * 3, [["NOUN"]] * 3, layers={"feats": [["Number=Sing|NumType=Ord|Case=Nom"]] * 3}
    )
    assert (
        et.Pipeline("all", tagger="hmm").fit(corpus).tag_text("a")[0][0].feats
        == "Case=Nom|Number=Sing|NumType=Ord"
    )


@pytest.mark.parametrize("layer", ["feats", "lemma"])
def test_any_tagger_can_learn_them_instead(tamil, layer):
    other = et.Pipeline(["upos", {"writes": layer, "tagger": "hmm"}], tagger="hmm").fit(tamil.train)
    assert et.evaluate(other, tamil.test).layers[layer].score > 0.75


def test_a_language_gives_stems_where_the_corpus_has_no_lemmas_and_replaces_none():
    corpus = et.Corpus([["వారు", "అన్నారు"]] * 3, [["PRON", "VERB"]] * 3)
    model = et.Pipeline("all", tagger="hmm", language="te").fit(corpus)
    assert model.tag_text("వారు అన్నారు")[0][1].lemma == "అను"
    rows = "1\tఅన్నారు\tmine\t_\t_\t_\t_\t_\t_\t_\n2\tఅన్నారు\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    et.FileTagger(model, format="conllu").tag(io.BytesIO(rows.encode()), output := io.BytesIO())
    assert et.read_corpus(io.BytesIO(output.getvalue())).layers["lemma"][0][0] == "mine"


def test_a_language_helps_with_words_that_the_corpus_lacks(corpora):
    corpus = et.read_corpus(corpora / "raw" / "iiit_hcu_inter_chunk_utf.ssf")
    plain, helped = (
        et.evaluate(
            et.Pipeline(["tag", "lemma"], tagger="hmm", language=code).fit(corpus[-400:-100]), corpus[-100:]
        )
        for code in (None, "te")
    )
    assert 1 - helped.layers["lemma"].score < 0.9 * (1 - plain.layers["lemma"].score)


def test_damaged_state_never_reaches_a_kernel(model):
    for number in (1, 2):
        state = model.get_state()
        stage = next(iter(state["steps"][number]["stages"].values()))
        for name, value in list(stage.items()):
            if isinstance(value, np.ndarray):
                stage[name] = value[:-1]
                with pytest.raises(ValueError, match="wrong type or shape"):
                    et.Pipeline().restore(model.inventory, state)
                stage[name] = value
