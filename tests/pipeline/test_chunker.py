import io
import json
import pickle

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

import ensemble_tagger as et
from ensemble_tagger.corpus.spans import relabelled, spans

LABELS = st.lists(
    st.sampled_from(["O", *(f"{at}-{kind}" for at in "BIES" for kind in ("NP", "V-P"))]), max_size=8
)
MODELS = ["hmm", "crf", "svm", "ngram", "brill", "default", {"type": "voting", "members": ["hmm", "fast"]}]


def is_valid_bio(labels):
    steps = zip(["O", *labels], labels, strict=False)
    return all(label[0] in "OB" or (label[0] == "I" and label[1:] == before[1:]) for before, label in steps)


@given(LABELS)
def test_spans_are_those_of_seqeval(needs, labels):
    entities = needs("seqeval.metrics.sequence_labeling").get_entities(labels)
    assert spans(labels) == [(kind, start, last + 1) for kind, start, last in entities]
    assert spans(relabelled(labels)) == spans(relabelled(labels, "bioes")) == spans(labels)
    assert is_valid_bio(relabelled(labels))


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_any_tagger_chunks_and_gives_valid_labels(model, chunked, sample_test):
    chunker = et.Chunker(model, pos="hmm").fit(chunked)
    assert et.evaluate(chunker, chunked)["f1"] > 0.8
    strange = [*sample_test.words, [], ["🙂"], ["the"] * 9]
    for tags in (None, [["UNSEEN"] * len(words) for words in strange]):
        found = chunker.analyse(strange, tags).chunks
        assert list(map(len, found)) == list(map(len, strange))
        assert all(map(is_valid_bio, found))


def test_the_bigru_chunks(needs, chunked):
    needs("torch")
    chunker = et.Chunker({"type": "bigru", "epochs": 40}, pos="hmm", train_on="gold").fit(chunked)
    assert et.evaluate(chunker, chunked)["f1"] > 0.8


def test_scores_are_those_of_seqeval(corpora, needs):
    metrics = needs("seqeval.metrics")
    data = et.load_dataset("en_conll2000")
    chunker = et.Chunker("hmm", pos="hmm", train_on="gold").fit(data.train)
    scores = et.evaluate(chunker, data.test)
    assert scores["f1"] >= 0.915
    for suffix, tags in (("", data.test.tags), ("_on_predicted_tags", None)):
        found = chunker.analyse(data.test.words, tags).chunks
        for name in ("f1", "precision", "recall"):
            assert scores[name + suffix] == pytest.approx(
                getattr(metrics, f"{name}_score")(data.test.chunks, found)
            )


def test_training_on_predicted_tags_pays_on_predicted_tags(corpora):
    corpus = et.read_corpus(corpora / "raw" / "iiit_hcu_inter_chunk_utf.ssf")
    on_gold, on_both = (
        et.evaluate(et.Chunker("fast", pos="hmm", train_on=source).fit(corpus[:1000]), corpus[1000:])
        for source in ("gold", "both")
    )
    assert on_both["f1"] == on_gold["f1"] > on_both["f1_on_predicted_tags"] > on_gold["f1_on_predicted_tags"]


def test_the_specialised_hmm_sums_over_all_paths():
    """What follows a word can change its label, and a long sentence does not underflow."""
    short, long = [("a", "X"), ("b", "Y")], [("a", "X"), ("c", "Z")]
    hmm = et.SpecialisedHMM().fit([short, long] * 30, [["1", "2"], ["3", "4"]] * 30)
    assert hmm.predict([short, long]) == [["1", "2"], ["3", "4"]]
    rows = hmm.predict_proba([short * 50_000])[0]
    assert np.allclose(rows.sum(axis=1), 1, atol=1e-4)


def test_raw_text_to_trees_survives_saving_and_pickling(chunker, models):
    for copy in (et.load(models / "chunker.etm"), pickle.loads(pickle.dumps(chunker))):
        (tree,) = et.chunk_trees(copy.analyse("The farmer gave her a book."))
        assert tree == Tree(
            "S",
            [
                Tree("NP", [("The", "DET"), ("farmer", "NOUN")]),
                Tree("VP", [("gave", "VERB")]),
                Tree("NP", [("her", "PRON")]),
                Tree("NP", [("a", "DET"), ("book", "NOUN")]),
                (".", "PUNCT"),
            ],
        )


@pytest.mark.parametrize("format", [None, "brackets", "columns", "ssf", "jsonl"])
def test_the_tag_command_writes_chunks(format, chunker, models, command):
    text = "The farmer gave her a book. We went to the shop."
    result = command("tag", models / "chunker.etm", *(["--to", format] if format else []), input=text)
    assert et.read_corpus(io.BytesIO(result.stdout_bytes)) == chunker.analyse(text)


@pytest.mark.parametrize("line", ["[NP a/X", "a/X ]", "[NP [VP a/X ] ]", "[NP a ]", "[NP a/X]"])
def test_broken_brackets_are_refused_with_their_line(line):
    with pytest.raises(et.DataError, match=":2: "):
        et.read_corpus(io.BytesIO(f"[NP a/X ]\n{line}\n".encode()), "brackets")


def test_a_run_reports_both_scores_and_each_member(sample, tmp_path, command):
    config = tmp_path / "chunks.yaml"
    data = {"train": str(sample / "chunks.txt"), "cv": 2}
    tagger = {"type": "chunker", "pos": "hmm", "model": {"type": "stacking", "members": ["hmm", "fast"]}}
    config.write_text(json.dumps({"task": "chunk", "data": data, "tagger": tagger, "compare": ["hmm"]}))
    assert command("run", config, "--out", tmp_path / "out").exit_code == 0
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_text())
    assert 0 < metrics["f1_on_predicted_tags"] < metrics["f1"] <= 1
    assert list(metrics["results"]["cross-validation"]["taggers"]) == [
        "chunker",
        "chunker/hmm",
        "chunker/fast",
        "hmm",
    ]
    assert "Scores by chunk" in (tmp_path / "out" / "report.html").read_text()
    assert command("run", tmp_path / "out" / "config.yaml", "--out", tmp_path / "again").exit_code == 0
    assert json.loads((tmp_path / "again" / "metrics.json").read_text())["f1"] == metrics["f1"]


def test_mistakes_are_named(chunker, chunked, sample_train):
    with pytest.raises(et.DataError, match="needs a corpus with the layer chunk"):
        et.Chunker().fit(sample_train)
    with pytest.raises(et.DataError, match="needs a corpus with the layer chunk"):
        et.evaluate(chunker, sample_train)
    with pytest.raises(et.DataError, match="sentence 1: 'NP' is no label of a span"):
        et.Chunker(pos="hmm").fit(et.Corpus([["a"]], [["X"]], [["NP"]]))
    with pytest.raises(et.ConfigError, match="cannot be part of another"):
        et.VotingTagger(["chunker"]).fit(chunked)
    with pytest.raises(et.ModelError, match="not trained"):
        et.Chunker().analyse("Text.")


@pytest.mark.parametrize("name", ["starts", "views", "label_bigrams", "emissions", "values"])
def test_damaged_state_never_reaches_the_kernel(name, chunker):
    hmm = chunker.stages_[1]["gold"].tagger_.members_["hmm"]
    state = hmm.get_state()
    for damaged in (state[name][:-1], state[name] - 1000):
        with pytest.raises(ValueError, match=r"wrong type|out of|unknown label"):
            et.SpecialisedHMM().restore(hmm.inventory, {**state, name: damaged})


@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
@pytest.mark.parametrize("name", ["conll2000-chunks", "telugu-chunks", "telugu-dependencies"])
def test_the_configs_run_on_a_sample(name, root, sample, tmp_path):
    """`benchmarks.syntax` runs them on their own corpora, which takes minutes."""
    config = yaml.safe_load((root / "configs" / f"{name}.yaml").read_text(encoding="utf-8"))
    corpus = str(sample / ("chunks.txt" if config["task"] == "chunk" else "trees.conllu"))
    config |= {"data": {"train": corpus, "test": corpus}, "evaluation": {"learning_curve": False}}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    assert et.run(tmp_path / "config.yaml").results["test"].main.score > 0.9
