"""The workbench on models of other layers than one unnamed tag."""

import pytest

import ensemble_tagger as et
from tests.web.test_review_api import add, column, edit, exported, retrain, sentences


@pytest.fixture(scope="module")
def treebank(corpora, tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "part.conllu"
    et.write_corpus(et.load_dataset("wo_wtb").train[:60], path)
    return path


def saved(tagger, corpus, folder):
    tagger.fit(corpus).save(folder / "first.etm")
    return folder / "first.etm"


def guesses(sentence, layer):
    return [word["layers"][layer]["machine"] for word in sentence["words"]]


def test_an_xpos_model_is_retrained_and_exported_on_xpos(connect, treebank, tmp_path):
    corpus = et.read_corpus(treebank, column="xpos")
    client = connect(saved(et.make_tagger("hmm"), corpus, tmp_path), corpus={"source": [str(treebank)]})
    [sentence] = add(client, "Mu ngi ci biir.")
    edit(client, sentence, "confirm", tags=column(sentence, "machine"))
    assert retrain(client)["model"] == "review-1.etm"
    new = et.load(tmp_path / "review-1.etm")
    assert (new.layer, set(new.classes_)) == ("xpos", {tag for row in corpus.tags for tag in row})
    export = et.read_corpus(exported(client, tmp_path))
    assert export.layer("xpos") == [column(sentence, "machine")] and not export.layer("upos")


def test_every_layer_is_guessed_corrected_and_retrained(connect, treebank, tmp_path):
    untrained = et.Pipeline(["upos", "feats", "lemma"], tagger="hmm")
    model = saved(untrained, et.read_corpus(treebank), tmp_path)
    client = connect(model, corpus={"source": [str(treebank)]})
    [sentence] = add(client, "Zorbs ngi ci biir.")
    expected = et.load(model).analyse([column(sentence)]).layers
    assert guesses(sentence, "lemma") == expected["lemma"][0]
    assert guesses(sentence, "feats") == [bundle or "_" for bundle in expected["feats"][0]]
    assert "Number=Plur" in client.get("/api/choices?layer=feats").json()

    [sentence] = edit(client, sentence, "tag", index=0, layer="lemma", tag="zorb").json()
    edit(client, sentence, "confirm", tags=column(sentence, "machine"))
    export = et.read_corpus(exported(client, tmp_path))
    assert export.layer("lemma") == [["zorb", *[None] * 4]] and not export.layer("feats")
    overview = retrain(client)
    assert (overview["model"], overview["guessed_layers"]) == ("review-1.etm", ["tag", "feats", "lemma"])
    assert guesses(add(client, "Zorbs ngi.")[1], "lemma")[0] == "zorb"


def test_a_model_is_kept_if_another_of_its_layers_would_suffer(connect, treebank, tmp_path):
    corpus = et.read_corpus(treebank)
    model = saved(et.Pipeline(["upos", "lemma"], tagger="hmm"), corpus, tmp_path)
    lemmas = [row if index < 2 else [None] * len(row) for index, row in enumerate(corpus.layers["lemma"])]
    poorer = et.Corpus(corpus.words, corpus.tags, layers={"lemma": lemmas}, tag_layer="upos")
    et.write_corpus(poorer, tmp_path / "poorer.conllu")
    client = connect(model, corpus={"source": [str(tmp_path / "poorer.conllu")]})
    add(client, "\n\n".join(map(" ".join, et.load_dataset("wo_wtb").dev.words[:40])))
    assert "stays in use" in retrain(client)["training"]["message"]


def test_a_model_of_names_is_reviewed_by_span_beside_the_tags(connect, tmp_path):
    client = connect(tags=["N"])
    [sentence] = add(client, "Anna Rao saw Delhi")
    edit(client, sentence, "tag", index=0, tag="N")
    names = et.Corpus([column(sentence)], [["B-PER", "I-PER", "O", "B-LOC"]], tag_layer="ner")
    client = connect(saved(et.make_tagger("hmm"), names, tmp_path))
    [sentence] = sentences(client)
    assert (column(sentence, "human")[0], guesses(sentence, "ner")) == ("N", names.tags[0])
    assert client.get("/api/choices?layer=ner").json() == ["LOC", "PER", "O"]
    [sentence] = edit(client, sentence, "span", index=0, layer="ner", tag="PER").json()
    assert guesses(sentence, "ner")[1] == "B-PER"
    assert client.get("/api/project").json()["tags"] == ["N"]


def test_a_language_serves_as_the_first_model(serve, needs, tmp_path, monkeypatch):
    monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", str(tmp_path / "cache"))
    with needs("httpx").Client(base_url=serve("te")[1], timeout=120, trust_env=False) as client:
        [sentence] = add(client, "నేను ఇంటికి వెళ్ళాను.")
        assert None not in column(sentence, "machine")
