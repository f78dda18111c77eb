"""A model knows its layers, reads the user's own, and writes only what it learned."""

import io
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import ensemble_tagger as et
from ensemble_tagger.corpus.spans import relabelled

RELEASED = Path(__file__).parents[1] / "model" / "models" / "v1"
GOLD = "1\tDogs\tdog\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"


def with_layers(corpus, **makers):
    layers = {
        name: [[make(word, tag) for word, tag in row] for row in corpus] for name, make in makers.items()
    }
    return et.Corpus(corpus.words, layers={"upos": corpus.tags, **layers}, tag_layer="upos")


@pytest.fixture(scope="module")
def rich(sample_train):
    return with_layers(
        sample_train[:120],
        xpos=lambda word, tag: tag[:2].lower(),
        feats=lambda word, tag: (
            f"Number={'Plur' if word.endswith('s') else 'Sing'}" if tag == "NOUN" else None
        ),
        lemma=lambda word, tag: word.lower().removesuffix("s") if tag == "NOUN" else word.lower(),
        ner=lambda word, tag: "B-NAME" if tag == "PROPN" else "O",
    )


@pytest.fixture(scope="module")
def whole(rich):
    return et.Pipeline("all", tagger="fast").fit(rich)


def tagged(model, text, name="in", **options):
    stream, output = io.BytesIO(text.encode()), io.BytesIO()
    stream.name = name
    et.FileTagger(model, **options).tag(stream, output)
    return output.getvalue().decode().removeprefix("\ufeff")


def changed_columns(model, text=GOLD, **options):
    blank = text.replace("NOUN", "X").replace("NNS", "x").replace("dog\t", "x\t").replace("Plur", "X")
    before, after = (each.split("\n")[0].split("\t") for each in (blank, tagged(model, blank, **options)))
    return {at + 1: new for at, (old, new) in enumerate(zip(before, after, strict=True)) if old != new}


def test_one_model_gives_every_layer_by_every_way_in(whole, tmp_path):
    whole.save(tmp_path / "all.etm")
    for model in (whole, et.load(tmp_path / "all.etm"), pickle.loads(pickle.dumps(whole))):
        assert list(model.writes) == ["upos", "xpos", "feats", "lemma", "ner"]
        found = model.analyse("The goats are in Shillong.")
        assert found.layers["lemma"] == [["the", "goat", "are", "in", "shillong", "."]]
        assert found.tags == model.predict(found.words)
        text = model.tag_text("The goats are in Shillong.")
        assert (text[0][1].lemma, text[0][1].feats, text[0][1].layers["xpos"]) == (
            "goat",
            "Number=Plur",
            "no",
        )
        assert text.spans() == [("ner", "NAME", 17, 25)]
        assert et.read_corpus(io.BytesIO(tagged(model, "The goats are in Shillong.").encode())) == found
    assert model.analyse([[], []]).words == [[], []]


def test_a_loaded_pipeline_can_be_trained_again(whole, rich, tmp_path):
    whole.save(tmp_path / "all.etm")
    again = et.make_tagger(et.load(tmp_path / "all.etm")).fit(rich)
    assert again.analyse(rich.words[:20]) == whole.analyse(rich.words[:20])


def test_each_layer_is_scored(whole, rich):
    layers = et.evaluate(whole, rich).to_dict()["layers"]
    assert list(layers) == ["upos", "xpos", "feats", "lemma", "ner"]
    assert min(layers["lemma"]["accuracy"], layers["feats"]["accuracy"], layers["ner"]["f1"]) > 0.9
    assert et.evaluate(whole.analyse(rich.words), rich).by_layer()["lemma"] == layers["lemma"]


@pytest.mark.parametrize(
    ("layer", "written"),
    [("upos", {4: "NOUN"}), ("xpos", {5: "no"}), ("upos+feats", {4: "NOUN", 6: "Number=Plur"})],
)
def test_a_model_writes_the_column_that_it_learned(rich, layer, written):
    model = et.make_tagger("fast").fit(rich.choosing(layer))
    assert changed_columns(model, GOLD.replace("Dogs", "dogs")) == written
    assert model.score(rich) == et.evaluate(model, rich)["accuracy"] > 0.95


def test_a_layer_may_be_learned_alone(rich):
    model = et.Pipeline(["lemma"], tagger="fast").fit(rich)
    assert changed_columns(model, GOLD.replace("Dogs", "dogs")) == {3: "dog"}
    alone = et.Pipeline("all").fit(et.Corpus(rich.words, layers={"lemma": rich.layers["lemma"]}))
    assert alone.predict([["Dogs"]]) == [["dog"]]


@pytest.mark.parametrize(
    ("name", "columns"), [("other_tagset", {5}), ("tags_with_features", {4, 6}), ("fast", {4})]
)
def test_a_version_1_model_puts_only_upos_tags_in_upos(name, columns):
    assert changed_columns(RELEASED / f"{name}.etm", GOLD.replace("Dogs", "dogs")).keys() == columns


def test_a_language_fills_upos_from_its_own_tags_but_never_replaces_it():
    khasi = et.RuleTagger(language="kha").fit([], [])
    row = tagged(khasi, "briew", to="conllu").split("\n")[-3].split("\t")
    assert row[3:5] == ["NOUN", "CMN"]
    assert changed_columns(khasi, GOLD.replace("Dogs", "briew")) == {5: "CMN"}


def test_kept_values_stay_in_every_layer(whole):
    partly = GOLD.replace("dog\t", "hound\t").replace("NNS", "_")
    assert tagged(whole, partly, keep_tags=True).startswith("1\tDogs\thound\tNOUN\tno\tNumber=Plur\t2")


@pytest.mark.parametrize(
    "text", ["Mina B-PER\nreads O\n", "word,tag\nMina,B-PER\nreads,O\n", "Mina/B-PER reads/O"]
)
def test_parts_of_speech_never_replace_entities(sample_tagger, text):
    found = et.read_corpus(io.BytesIO(tagged(sample_tagger, text).encode()))
    assert found.layers["ner"] == [["B-PER", "O"]]
    assert found.tags == sample_tagger.predict(found.words)


def test_a_column_that_gives_the_answer_away_is_learned(sample_train, sample_test, tmp_path, command):
    random.seed(0)
    for name, corpus in (("train", sample_train), ("test", sample_test)):
        tags = [[random.choice("ABCDE") for _ in row] for row in corpus.words]
        hints = [[tag.lower() for tag in row] for row in tags]
        et.write_corpus(et.Corpus(corpus.words, tags, layers={"Hint": hints}), tmp_path / f"{name}.csv")
    model = tmp_path / "model.etm"
    assert command("train", tmp_path / "train.csv", "-o", model, "--reads", "hint").exit_code == 0
    assert json.loads(command("evaluate", model, tmp_path / "test.csv", "--json").stdout)["accuracy"] > 0.99
    refused = command("tag", model, input="No column here.")
    assert (refused.exit_code, "reads the column 'Hint'" in refused.stderr) == (2, True)
    with pytest.raises(et.DataError, match="reads the column"):
        et.load(model).predict(sample_test.words)


def test_a_template_may_name_a_layer(sample_train):
    random.seed(0)
    marks = [[random.choice("xy") for _ in row] for row in sample_train.words]
    corpus = et.Corpus(
        sample_train.words, [[*row[3:], *"zzz"][: len(row)] for row in marks], layers={"mark": marks}
    )

    def score(*templates):
        tagger = {"type": "fast", "templates": templates}
        return et.Pipeline(tagger=tagger, reads=["mark"]).fit(corpus[:200]).score(corpus[200:])

    assert score("mark@3") > 0.98 > 0.85 > score()
    with pytest.raises(et.ConfigError, match="unknown attribute 'font'"):
        score("font@1")


@pytest.mark.parametrize(
    "content",
    [
        "My places;;\nType;Place name;Note\nCITY;New York;a, b, c, d\n;York;\nPAPER;New York Times;",
        "New York,CITY\nYork\nNew York Times,PAPER\n",
        "New York\tCITY\nYork\nNew York Times\tPAPER\n",
        "New York;CITY\r\n\r\nYork;\r\nNew York Times;PAPER",
    ],
)
def test_a_gazetteer_marks_the_longest_names_and_is_saved_with_the_model(rich, tmp_path, content):
    path = tmp_path / ("names.csv" if ";" in content else "names.txt")
    path.write_text(content, encoding="utf-8")
    steps = [
        {"writes": "place", "gazetteer": path},
        {"writes": "any", "gazetteer": path, "ignore_case": True},
        "upos",
    ]
    et.Pipeline(steps, tagger="hmm").fit(rich).save(tmp_path / "model.etm")
    path.unlink()
    found = et.load(tmp_path / "model.etm").analyse([["New", "York", "Times", "york", "New"], ["York"]])
    assert found.layers["place"] == [["B-PAPER", "I-PAPER", "I-PAPER", "O", "O"], ["B-PLACE"]]
    assert found.layers["any"][0][3] == "B-ANY"


def test_a_function_is_a_step_once_it_has_a_name(rich, tmp_path):
    def shout(words, tags):
        return [word.upper() if tag == "NOUN" else None for word, tag in zip(words, tags, strict=True)]

    model = et.Pipeline(["upos", {"writes": "loud", "function": shout, "reads": "upos"}], tagger="hmm").fit(
        rich
    )
    with pytest.raises(et.ModelError, match="register_step"):
        model.save(tmp_path / "model.etm")
    et.register_step("shout", shout)
    model.save(tmp_path / "model.etm")
    assert et.load(tmp_path / "model.etm").analyse("the book").layers["loud"] == [[None, "BOOK"]]


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes"])
@pytest.mark.parametrize(
    "spec", ["ngram", "hmm", "rules", "svm", {"type": "voting", "members": ["hmm", "ngram"]}], ids=str
)
def test_every_tagger_gives_legal_spans_in_the_scheme_of_its_corpus(chunked, sample_test, spec, scheme):
    labels = [relabelled(row, scheme) for row in chunked.chunks]
    tagger = et.make_tagger(spec).fit(chunked.words, labels)
    found = tagger.annotate([*sample_test.words, [], ["the"] * 5])
    assert found.tags == [relabelled(row, scheme) for row in found.tags]
    assert {label for row in found.tags for label in row} <= set(tagger.classes_)
    assert np.allclose(np.concatenate(tagger.predict_proba(sample_test.words)).sum(axis=1), 1, atol=1e-3)
    assert tagger.predict(chunked.words, known=labels) == labels
    scores = et.evaluate(tagger, et.Corpus(chunked.words, labels))
    assert (scores.main, scores["accuracy"] > 0.7) == ("f1", True)


def test_a_saved_model_is_a_member_as_it_is(sample_train, sample_test, tmp_path):
    et.make_tagger("fast").fit(sample_train[:30]).save(tmp_path / "old.etm")
    old = et.load(tmp_path / "old.etm")
    for member in (old, str(tmp_path / "old.etm"), {"type": "saved", "model": tmp_path / "old.etm"}):
        et.VotingTagger([member, "hmm"]).fit(sample_train[30:]).save(tmp_path / "new.etm")
        vote = et.load(tmp_path / "new.etm")
        assert vote.members_["saved"].predict(sample_test.words) == old.predict(sample_test.words)
    (tmp_path / "old.etm").unlink()
    assert et.make_tagger(vote).fit(sample_train[30:]).score(sample_test) == vote.score(sample_test)


def test_another_tools_column_is_a_member_whatever_its_tagset(sample_train, sample_test, tmp_path):
    for name, corpus in (("train", sample_train[:40]), ("test", sample_test)):
        et.write_corpus(with_layers(corpus, other=lambda word, tag: tag[::-1]), tmp_path / f"{name}.csv")
    tagger = {"type": "stacking", "members": ["hmm", {"type": "column", "column": "other"}]}
    (tmp_path / "run.yaml").write_text(
        json.dumps({"data": {"train": "train.csv", "test": "test.csv"}, "tagger": tagger})
    )
    result = et.run(tmp_path / "run.yaml").results["test"]
    assert result.main.score > 0.97 > result.members["stacking"].scores["hmm"].score


def test_a_config_lists_its_steps_and_its_copy_runs_again(rich, tmp_path):
    et.write_corpus(rich[:60], tmp_path / "train.csv")
    (tmp_path / "places.txt").write_text("Shillong\n")
    (tmp_path / "run.yaml").write_text(
        "data: {train: train.csv, cv: 2}\ntagger: hmm\nevaluation: {learning_curve: false}\npipeline:\n"
        "  - upos\n  - {writes: place, gazetteer: places.txt}\n"
        "  - {writes: ner, reads: [upos, place], tagger: {type: fast, templates: ['place@-1 place']}}\n"
    )
    first = et.run(tmp_path / "run.yaml", tmp_path / "out").to_dict()["layers"]
    assert list(first) == ["upos", "ner"]
    assert et.run(tmp_path / "out" / "config.yaml").to_dict()["layers"] == first
    (tmp_path / "run.yaml").write_text(
        "data: {train: train.csv}\npipeline:\n  - upos\n  - {writes: ner, taggr: hmm}\n"
    )
    with pytest.raises(et.ConfigError, match="line 4: unknown option 'taggr'"):
        et.run(tmp_path / "run.yaml")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: et.Chunker(pos=et.DependencyParser()), "cannot be part of another model"),
        (lambda: et.Pipeline(["upos", "upos"]), "two steps write upos"),
        (lambda: et.Pipeline([{"writes": "upos", "reads": ["lemma"]}, "lemma"]), "must come before"),
        (lambda: et.Pipeline(["lema"]), "Did you mean 'lemma'"),
        (lambda: et.Pipeline(["head"]), "HEAD column"),
        (lambda: et.Pipeline([{"writes": "a", "gazetteer": ["b"]}]), "needs a step that learns"),
        (lambda: et.Pipeline([]), "at least one step"),
    ],
)
def test_mistakes_are_named(rich, make, message):
    with pytest.raises(et.EnsembleTaggerError, match=message):
        make().fit(rich)


@pytest.fixture(scope="module")
def trees():
    return et.read_corpus(Path(__file__).parents[2] / "configs" / "sample" / "trees.conllu")


@pytest.mark.parametrize(
    "steps",
    [
        "lemma,upos,feats,head,deprel",
        "HEAD, Lemma, Features, UPOS",
        "ALL",
        [{"writes": "Head"}, {"writes": "LEMMA"}, "feats", "upos"],
    ],
)
def test_layers_may_be_listed_in_any_order_and_case(trees, tmp_path, steps):
    et.Pipeline(steps, tagger="fast").fit(trees).save(tmp_path / "listed.etm")
    assert [(step.writes, step.reads) for step in et.load(tmp_path / "listed.etm").steps] == [
        ("upos", []),
        ("feats", ["upos"]),
        ("lemma", ["upos", "feats"]),
        ("head", ["upos", "feats", "lemma"]),
    ]


def test_all_layers_include_upos_when_xpos_leads(rich):
    model = et.Pipeline("all", tagger="fast").fit(rich.choosing("xpos"))
    assert list(model.writes)[:2] == ["xpos", "upos"]
    assert changed_columns(model).items() >= {4: "NOUN", 5: "no"}.items()


def test_lemmas_may_read_the_tags_that_come_with_the_text(rich):
    model = et.Pipeline("lemma", reads=["upos"]).fit(rich)
    assert tagged(model, GOLD.replace("\tdog\t", "\t_\t")) == GOLD
    with pytest.raises(et.DataError, match="reads the column 'upos'"):
        tagged(model, "Dogs bark.")


def test_an_underscore_is_its_own_lemma(rich):
    model = et.Pipeline("lemma", tagger="fast").fit(rich)
    assert "\n2\t_\t_\t" in tagged(model, "Dogs _ bark.")
    assert "\n_\t_\n" in tagged(model, "Dogs _ bark.", to="tsv")


@pytest.mark.parametrize("layer", ["lemma", "feats"])
def test_a_layer_that_is_learned_alone_keeps_its_name(rich, layer):
    model = et.Pipeline(layer, tagger="fast").fit(rich)
    assert tagged(model, "Dogs bark.", to="csv").startswith(f"sentence,word,{layer}")
    assert layer in json.loads(tagged(model, "Dogs bark.", to="jsonl"))


def test_what_a_corpus_has_not_annotated_is_not_scored(trees):
    model = et.Pipeline("all", tagger="fast").fit(trees)
    partly = model.analyse(trees.words)
    partly.layers["deprel"] = [[None] * len(words) for words in trees.words]
    partly.layers["feats"][0] = partly.layers["deprel"][0]
    assert et.evaluate(model, partly).layers["feats"]["accuracy"] < 1  # as a treebank's scorer has it
    partly.layers["head"][0] = partly.layers["deprel"][0]
    scores = et.evaluate(model, partly).by_layer()
    assert (scores["feats"]["accuracy"], scores["head"]) == (1, {"uas": 1, "las": None})


def test_kept_heads_get_no_relations_that_were_meant_for_other_heads(trees):
    text = GOLD.replace("2\tnsubj", "0\t_").replace("0\troot", "1\t_")
    found = tagged(et.Pipeline("head", tagger="fast").fit(trees), text, keep_tags=True)
    assert found == text


def test_features_learned_alone_agree_with_the_tags_that_the_text_has(rich):
    model = et.Pipeline("feats", tagger="fast").fit(rich)
    words = [["the", "goats", "sleep"]]
    assert model.analyse(words).layers["feats"][0][1] == "Number=Plur"
    for tag, features in (("VERB", None), ("of another tagset", "Number=Plur")):
        text = et.Corpus(words, layers={"upos": [[None, tag, None]]}, tag_layer="upos")
        assert model.analyse(text).layers["feats"][0][1] == features
    assert "Number" not in tagged(model, GOLD.replace("Dogs", "goats").replace("NOUN", "VERB"))


def test_a_lexicon_of_tags_is_refused_by_a_model_that_gives_none(rich, tmp_path):
    (tmp_path / "words.txt").write_text("Dogs NOUN")
    with pytest.raises(et.ModelError, match="gives lemma, which has no fixed list of tags"):
        tagged(et.Pipeline("lemma", tagger="fast").fit(rich), GOLD, lexicon=tmp_path / "words.txt")


@pytest.mark.parametrize("slip", ["o", "B_NAME", "0"])
def test_a_slip_among_span_labels_is_named(rich, slip):
    labels = [list(row) for row in rich.layers["ner"]]
    labels[2][1] = slip
    for model in (et.make_tagger("fast"), et.Pipeline(tagger="fast")):
        with pytest.raises(et.DataError, match=f"sentence 3: '{slip}' is no label of a span"):
            model.fit(rich.words, labels)


@pytest.mark.parametrize("tags", [GOLD, "Dogs/NOUN bark/VERB\n"])
def test_a_file_of_tags_and_one_of_entities_teach_a_layer_each(tmp_path, tags):
    (tmp_path / "tags.txt").write_text(tags)
    (tmp_path / "names.txt").write_text("Mina B-PER\nreads O\n")
    corpus = et.read_corpus([tmp_path / "tags.txt", tmp_path / "names.txt"])
    assert corpus.tags == [["NOUN", "VERB"], [None, None]]
    assert corpus.layers["ner"] == [[None, None], ["B-PER", "O"]]
    model = et.Pipeline("all", tagger="fast").fit(corpus)
    assert (model.classes_, model.writes["ner"]) == (["NOUN", "VERB"], "spans")


def test_a_step_learns_from_inputs_as_wrong_as_it_will_meet(rich):
    seen = []

    class Spy(et.SimpleTagger):
        def fit_sentences(self, words, tags):
            seen.extend(label for row in words for _, label in row)

    et.Pipeline(["upos", {"writes": "ner", "tagger": Spy()}], tagger="ngram").fit(rich)
    right = [tag for row in rich.tags for tag in row]
    assert 0.5 < np.mean([one == other for one, other in zip(seen, right, strict=True)]) < 0.9
