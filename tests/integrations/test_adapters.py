import shutil
import subprocess
import sys

import nltk
import pytest

import ensemble_tagger as et


@pytest.fixture(scope="module")
def gold(sample_test):
    return [
        list(zip(*sentence, strict=True))
        for sentence in zip(sample_test.words, sample_test.tags, strict=True)
    ]


def test_nltk_takes_our_taggers_and_we_take_its_sentences(sample_tagger, gold):
    assert et.HMMTagger().fit(iter(gold)).accuracy(gold) > 0.9
    trainer = nltk.BrillTaggerTrainer(sample_tagger, nltk.tag.brill.nltkdemo18())
    assert trainer.train(gold, max_rules=5, min_score=1).accuracy(gold) > sample_tagger.accuracy(gold)


def test_the_adapter_is_a_tagger_interface_and_a_backoff(sample_tagger, gold):
    adapted = et.as_nltk(sample_tagger)
    assert isinstance(adapted, nltk.TaggerI)
    assert adapted.accuracy(gold) == sample_tagger.score(gold)
    assert adapted.precision(gold)["PUNCT"] == 1
    chained = nltk.UnigramTagger(model={"the": "MINE"}, backoff=adapted)
    assert [tag for _, tag in chained.tag(["in", "the", "house"])] == ["ADP", "MINE", "NOUN"]


def test_the_spacy_pipe_tags_in_batches_and_travels_with_its_model(
    needs, sample_tagger, sample_model, tmp_path
):
    nlp, model = needs("spacy").blank("xx"), shutil.copy(sample_model, tmp_path / "model.etm")
    nlp.add_pipe("ensemble_tagger", config={"model": str(model)})
    texts = ["The dog sleeps.\n\nShe reads a book.", "", " ", "We walk."]
    for doc, text in zip(nlp.pipe(texts, batch_size=3), texts, strict=True):
        expected = [(token.tag, token.tag) for sentence in sample_tagger.tag_text(text) for token in sentence]
        assert [(token.tag_, token.pos_) for token in doc if not token.is_space] == expected
    nlp.to_disk(tmp_path / "pipeline")
    data = nlp.to_bytes()
    model.unlink()
    copy = type(nlp).from_config(nlp.config).from_bytes(data)
    assert [token.tag_ for token in copy("in the house")] == ["ADP", "DET", "NOUN"]
    script = "import spacy; print(*(token.tag_ for token in spacy.load('pipeline')('in the house')))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "ADP DET NOUN\n"
    )


def test_notebooks_show_text_as_text():
    tagger = et.VotingTagger([("<i>", "hmm")]).fit([["a", "<"]], [["<script>", "&"]])
    text = tagger.tag_text("a <")
    assert "&lt;script&gt;" in text._repr_html_()
    assert "&lt;i&gt;" in tagger._repr_html_()
    assert text.to_records()[1] == {
        "sentence": 0, "text": "<", "start": 2, "end": 3, "tag": "&", "confidence": 1.0, "unknown": False,
    }  # fmt: skip


def test_the_spacy_pipe_sets_every_layer_and_keeps_earlier_entities(needs, layered_model):
    nlp = needs("spacy").blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "book"}])
    nlp.add_pipe("ensemble_tagger", config={"model": str(layered_model)})
    texts = [" They water the  plants.\n\nThe children read a book.", "", "\n", "We sing."]
    docs = list(nlp.pipe(texts))
    for doc, text in zip(docs, texts, strict=True):
        tagged = et.load(layered_model).tag_text(text)
        expected = [
            (word.tag, word.lemma, word.feats or "", (tokens[head - 1] if head else word).start)
            for tokens in tagged
            for word in tokens
            for head in [int(word.layers["head"])]
        ]
        words = [token for token in doc if not token.is_space]
        assert [(word.pos_, word.lemma_, str(word.morph), word.head.idx) for word in words] == expected
        found = [("ner", span.label_, span.start_char, span.end_char) for span in doc.spans["ner"]]
        assert found == tagged.spans()
    doc = docs[0]
    assert [entity.text for entity in doc.ents] == ["They", "the  plants", "The children", "book"]
    assert [(each.root.text, each.root.dep_) for each in doc.sents] == [("water", "ROOT"), ("read", "ROOT")]
    assert (doc[5].lemma_, doc[5].morph.get("Number"), doc[5].dep_) == ("plant", ["Plur"], "obj")
