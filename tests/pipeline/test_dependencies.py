import io
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.engine.decode.spanning import best_tree
from ensemble_tagger.limits import MAX_PARSED_WORDS


def is_tree(heads):
    ancestors = np.array([0, *heads])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return list(heads).count(0) == 1 and not ancestors.any()


@given(st.integers(1, 5), st.integers(0, 10**6), st.sampled_from([2, 1000]))
def test_no_tree_under_the_same_top_word_scores_more(size, seed, levels):
    scores = np.random.default_rng(seed).integers(levels, size=(size + 1, size + 1)).astype(np.float32)
    heads, words = best_tree(scores), range(1, size + 1)
    assert is_tree(heads)
    choices = [[0] if head == 0 else words for head in heads]
    best = max(scores[words, other].sum() for other in product(*choices) if is_tree(other))
    assert scores[words, heads].sum() == best


def test_any_sentence_gets_one_rooted_tree(parser, sample_test):
    long = [word for words in sample_test.words for word in words] * 2
    assert len(long) > 2 * MAX_PARSED_WORDS
    found = parser.analyse([*sample_test.words, ["🙂"], ["the"] * 30, long, []])
    assert found.heads[-1] == []
    for words, heads, relations in zip(found.words[:-1], found.heads, found.relations, strict=False):
        assert len(words) == len(heads) and is_tree(heads)
        assert [relation == "root" for relation in relations] == [head == 0 for head in heads]


def test_a_tree_does_not_depend_on_the_sentences_around_it(parser, sample_test):
    assert parser.analyse(sample_test.words).heads == [
        parser.analyse([words]).heads[0] for words in sample_test.words
    ]


@pytest.mark.parametrize(("name", "least"), [("te_mtg", 0.88), ("hu_szeged", 0.72)])
def test_attachment_as_udtools_scores_it(name, least, corpora, needs, tmp_path, command):
    udeval = needs("udtools.udeval")
    data = et.load_dataset(name)
    parser = et.DependencyParser(pos="hmm", train_on="gold").fit(data.train)
    parser.save(tmp_path / "model.etm")
    (tmp_path / "out.conllu").write_bytes(
        command("parse", tmp_path / "model.etm", data.paths["test"]).stdout_bytes
    )
    official = udeval.evaluate(
        *(udeval.load_conllu_file(str(path)) for path in (data.paths["test"], tmp_path / "out.conllu"))
    )
    scores = et.evaluate(parser, data.test)
    assert (scores["uas"], scores["las"]) == pytest.approx((official["UAS"].f1, official["LAS"].f1))
    assert scores["uas"] >= least


def test_the_telugu_config_reaches_its_target(root, corpora):
    assert et.run(root / "configs" / "telugu-dependencies.yaml").results["test"].main["uas"] >= 0.88


def test_conllx_trains_too(corpora):
    corpus = et.read_corpus(corpora / "raw" / "iiit_hcu_intra_chunk_v1.conll")
    assert et.evaluate(et.DependencyParser(pos="hmm").fit(corpus[:1000]), corpus[1000:1300])["uas"] > 0.85


def test_the_same_seed_gives_the_same_file(treebank, models, tmp_path):
    et.DependencyParser(pos="hmm", n_jobs=1).fit(treebank).save(tmp_path / "again.etm")
    assert (tmp_path / "again.etm").read_bytes() == (models / "parser.etm").read_bytes()


@pytest.mark.parametrize("name", ["tag", "parse"])
def test_raw_text_gives_conllu(name, parser, models, command):
    text = "The farmer found a book. We need water."
    found = et.read_corpus(
        io.BytesIO(command(name, models / "parser.etm", input=text).stdout_bytes), "conllu"
    )
    assert found == parser.analyse(text)
    assert found.heads[0] == [2, 3, 0, 5, 3, 3]


def test_a_run_takes_a_plain_tagger_for_the_tags(sample, tmp_path):
    config = tmp_path / "parse.yaml"
    config.write_text(f"task: parse\ndata: {{train: '{sample / 'trees.conllu'}', cv: 2}}\ntagger: hmm\n")
    run = et.run(config)
    assert isinstance(run.model.main_tagger, et.HMMTagger)
    assert run.to_dict()["uas"] > 0.5
    config.write_text(config.read_text().replace("hmm", "chunker"))
    with pytest.raises(et.ConfigError, match=r"line 3: .*not for the task 'parse'"):
        et.run(config)


@pytest.mark.parametrize("head", [-1, 1, 99])
def test_an_impossible_head_is_refused_with_its_line(head, treebank):
    broken = treebank.choosing("upos")
    broken.layers["head"] = [[str(head), *treebank.layers["head"][0][1:]], *treebank.layers["head"][1:]]
    with pytest.raises(et.DataError, match=r"trees\.conllu:2: the head"):
        et.DependencyParser(pos="hmm").fit(broken)


def test_the_least_treebank_trains():
    parser = et.DependencyParser(pos="hmm").fit(et.Corpus([["a"], ["b"]], [["X"], ["Y"]], heads=[[0], []]))
    assert is_tree(parser.analyse([["a", "b", "c"]]).heads[0])


@pytest.mark.parametrize("name", ["head_weights", "relations", "relation_features", "relation_weights"])
def test_damaged_state_never_reaches_a_kernel(name, parser):
    state = parser.get_state()
    stage = state["steps"][1]["stages"]["gold"]
    stage[name] = stage[name][:1]
    with pytest.raises(ValueError, match=r"incomplete|wrong type or shape"):
        et.DependencyParser().restore(parser.inventory, state)
