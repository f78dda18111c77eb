import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import ensemble_tagger as et
from ensemble_tagger.yaml_file import YamlFile

DATA = "data: {train: train.txt, test: test.txt}\n"
QUICK = "evaluation: {learning_curve: false}\n"


@pytest.fixture
def config(tmp_path, root):
    """Writes a config beside a copy of the sample, in a folder whose name looks like a pattern."""
    folder = shutil.copytree(root / "configs" / "sample", tmp_path / "data [1]")

    def write(text):
        (folder / "run.yaml").write_text(text, encoding="utf-8")
        return folder / "run.yaml"

    write.folder = folder
    return write


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_telugu_stack_tags_raw_text_without_the_training_libraries(corpora, root, cli, tmp_path):
    done = cli("run", root / "configs" / "telugu.yaml", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    header, _, *rows = (line.split() for line in done.stdout.splitlines()[1:])
    assert {"accuracy", "known", "unknown"} <= set(header)
    members = [f"stacking/{name}" for name in ("rules", "brill", "maxent", "hmm", "crf")]
    assert [row[0] for row in rows[:6]] == ["stacking", *members]
    assert json.loads((tmp_path / "metrics.json").read_bytes())["accuracy"] > 0.92

    command = [sys.executable, "-X", "importtime", "-m", "ensemble_tagger", "tag", tmp_path / "model.etm"]
    tagged = subprocess.run(
        [*command, "--to", "tsv"], input="నేను ఇంటికి వెళ్ళాను.", capture_output=True, encoding="utf-8"
    )
    assert tagged.stdout.split() == ["నేను", "PRON", "ఇంటికి", "NOUN", "వెళ్ళాను", "VERB", ".", "PUNCT"]
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in tagged.stderr.splitlines()}
    assert "numba" in imported
    assert not imported & {"sklearn", "nltk", "hmmlearn", "sklearn_crfsuite", "pycrfsuite"}


def test_the_papers_ensemble_gives_three_members_one_vote_each(corpora, root):
    vote = et.run(root / "configs" / "telugu-voting.yaml").model
    assert list(map(type, vote.members_.values())) == [et.RuleTagger, et.BrillTagger, et.MaxEntTagger]
    words = et.load_dataset("te_mtg").test.words
    tags = [sum(each.predict(words), []) for each in (vote, *vote.members_.values())]  # noqa: RUF017
    split = [(chosen, votes) for chosen, *votes in zip(*tags, strict=True) if len(set(votes)) == 2]
    assert split
    assert all(votes.count(chosen) == 2 for chosen, votes in split)


def test_the_quickstart_writes_a_folder_from_which_it_can_be_repeated(root, tmp_path, sample_test):
    first = et.run(root / "configs" / "quickstart.yaml", tmp_path / "out")
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_bytes())
    assert metrics["accuracy"] == et.load(tmp_path / "out" / "model.etm").score(sample_test) > 0.85
    train = (root / "configs" / "sample" / "train.txt").read_bytes()
    assert metrics["data"][0]["sha256"] == hashlib.sha256(train).hexdigest()
    curve = [row["accuracy"] for row in metrics["learning_curve"] if row["tagger"] == "default"]
    assert len(curve) == 4
    assert curve[0] < curve[-1] == metrics["accuracy"]
    again = et.run(tmp_path / "out" / "config.yaml")
    assert (again.config, again.to_records()) == (first.config, first.to_records())


def test_named_test_sets_folds_and_other_taggers(config, sample_train):
    text = """
data:
  train: tr*.txt
  test: {news: test.txt, no: {path: [test.txt, train.txt], format: slash}}
  cv: 2
tagger: hmm
compare: [{type: hmm, name: bigram, order: 2}, ngram]
"""
    with pytest.warns(et.DataWarning, match="250 of the 300 sentences of 'no' also occur in train"):
        result = et.run(config(text + QUICK))
    assert list(result.results) == ["news", "no", "cross-validation"]
    assert all(list(each.evaluations) == ["hmm", "bigram", "ngram"] for each in result.results.values())
    assert result.to_dict()["accuracy"] == result.results["news"]["hmm"]["accuracy"]
    assert result.to_dict()["results"]["no"]["overlap_sentences"] == 250
    assert result.results["cross-validation"].main == et.cross_validate("hmm", sample_train, 2).main


def test_without_a_test_set_it_cross_validates_and_draws_the_curve_on_the_last_fold(config, sample_train):
    result = et.run(config("data: {train: train.txt}\ntagger: hmm\nevaluation: {learning_curve: [0.5]}"))
    assert len(result.results["cross-validation"].folds) == 5
    assert [row["accuracy"] for row in result.curve.to_records()] == [
        pytest.approx(et.HMMTagger().fit(sample_train[:size]).score(sample_train[200:]))
        for size in (100, 200)
    ]


def test_dev_raw_and_seed_reach_the_tagger(config, monkeypatch):
    seen, learn = [], et.HMMTagger.learn
    monkeypatch.setattr(et.HMMTagger, "learn", lambda *given: (seen.append(given), learn(*given)))
    (config.folder / "raw.txt").write_text("Dogs bark. Cats, however,\ndo not.\n")
    et.run(
        config("data: {train: train.txt, test: test.txt, dev: test.txt, raw: raw.txt}\ntagger: hmm\nseed: 7")
    )
    [(tagger, data)] = seen
    assert data.raw == [["Dogs", "bark", "."], ["Cats", ",", "however", ",", "do", "not", "."]]
    assert (len(data.dev.gold), tagger.random_state) == (423, 7)


def test_a_language_folder_and_a_rule_file_are_found_beside_the_config(config):
    (config.folder / "mine").mkdir()
    (config.folder / "mine" / "language.yaml").write_text("code: no\n")
    (config.folder / "own.rules").write_text("change DET to X if word is the\n")
    text = "language: mine\ntagger: {type: voting, members: [{type: brill, rules: own.rules}]}\n"
    model = et.run(config(DATA + text + QUICK)).model
    assert (model.inventory.language.code, model.predict([["the"]])) == ("no", [["X"]])


def test_rules_need_no_training_data_and_may_abstain(config):
    (config.folder / "gold.txt").write_text("నేను/PRON వచ్చాను/VERB ఝఞఝఞఝ/X ./PUNCT\n", encoding="utf-8")
    result = et.run(config("language: te\ndata: {test: gold.txt}\ntagger: {type: rules, abstain: true}"))
    scores = result.results["test"].main
    assert (scores["precision"], scores["recall"], scores["f_score"]) == (1, 0.75, pytest.approx(6 / 7))


@pytest.mark.parametrize(
    "text",
    [
        "data: {train: native.txt, test: {path: wx.txt, script: wx}}",
        "data: {train: wx.txt, test: native.txt}\nscript: wx",
    ],
)
def test_wx_notation_and_telugu_script_are_the_same_words(config, text):
    (config.folder / "native.txt").write_text("నేను/PRP వచ్చాను/VM\nఇల్లు/NN ఉంది/VM\n", encoding="utf-8")
    (config.folder / "wx.txt").write_text("illu/NN vaccAnu/VM\nnenu/PRP uMxi/VM\n")
    result = et.run(config(f"language: te\ntagger: hmm\n{text}")).to_dict()
    assert (result["accuracy"], result["unknown_tokens"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DATA + "taggers: hmm", "line 2: unknown key 'taggers'. Did you mean 'tagger'"),
        (DATA + "tagger: hmmm", "line 2: unknown tagger 'hmmm'. Did you mean 'hmm'"),
        (DATA + "tagger:\n type: voting\n members:\n - hmm\n - brll", "line 6: .* Did you mean 'brill'"),
        (DATA + "tagger:\n type: voting\n members:\n - type: hmm\n   ordr: 2", "line 6: .* mean 'order'"),
        (DATA + "compare:\n- hmm\n- type: hmm\n  order: 9", "line 5: option 'order' cannot be 9"),
        (DATA + "compare:\n- {type: hmm, name: default}", "line 3: a tagger cannot be named 'default'"),
        (DATA + "tagger: [hmm, crf]", "line 2: 'tagger' is one model"),
        (DATA + "language: tee", "line 2: unknown language 'tee'. Did you mean 'te'"),
        (DATA + "tagger:\n  type: hmm\n  language: tee", "line 4: unknown language 'tee'"),
        (DATA + "script: wx", "line 2: .*needs a language"),
        (DATA + "task: tags", "line 2: unknown task 'tags'"),
        (DATA + "n_jobs: 0", "line 2: n_jobs"),
        ("data:\n  train: train.txt\n  tset: test.txt", "line 3: unknown key 'tset'. Did you mean 'test'"),
        ("data:\n  train:\n    path: train.txt\n    colum: 2", "line 4: .* Did you mean 'column'"),
        ("data:\n  train: train.txt\n  test: nothing.txt", "line 3: .*nothing.txt"),
        ("data:\n  train: train.txt\n  cv: 1", "line 3: data.cv: expected greater than or equal to 2"),
        ("data:\n  dataset: te_mgt", "line 2: unknown dataset 'te_mgt'. Did you mean 'te_mtg'"),
        ("data: {dataset: te_mtg, train: train.txt}", "line 1: data: give either"),
        ("data: {test: test.txt}", "line 1: .*no tagged words to train on"),
        ("", "line 1: 'data' is missing"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_nothing_is_written(config, tmp_path, text, message):
    with pytest.raises(et.EnsembleTaggerError, match=f"run.yaml, {message}") as caught:
        et.run(config(text), tmp_path / "runs" / "out")
    assert "\n" not in str(caught.value)
    assert not (tmp_path / "runs").exists()


def test_a_second_run_replaces_the_first_or_leaves_it_whole(config, tmp_path, monkeypatch):
    out = tmp_path / "out"
    et.run(config("data: {train: train.txt, test: {old: test.txt}}\ntagger: hmm\n" + QUICK), out)
    (out / "tables" / "old" / "notes.csv").write_text("mine")
    before, second = contents(out), config(DATA + "tagger: ngram\n" + QUICK)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    def interrupted_move(source, target, move=Path.replace):
        if source.parent.name == "new" and source.name == "metrics.json":
            raise KeyboardInterrupt
        return move(source, target)

    for method, failure, error in [
        ("write_bytes", full_disk, et.DataError),
        ("replace", interrupted_move, KeyboardInterrupt),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(Path, method, failure)
            with pytest.raises(error):
                et.run(second, out)
        assert contents(out) == before
    et.run(second, out)
    assert isinstance(et.load(out / "model.etm"), et.NGramTagger)
    assert [path.name for path in out.glob("*/old/*")] == ["notes.csv"]


def test_a_users_own_config_is_never_replaced(config):
    own = config(DATA).rename(config.folder / "config.yaml")
    for source in (own, config(DATA)):
        with pytest.raises(et.DataError, match=r"config\.yaml"):
            et.run(source, config.folder)
    assert own.read_text() == DATA


def test_the_json_schemas_agree_with_the_loader(needs, root, config):
    validators = {
        kind: needs("jsonschema").Draft202012Validator(et.json_schema(kind)) for kind in ("run", "language")
    }
    for kind, files in [("run", "configs/*.yaml"), ("language", "plugins/*/language.yaml")]:
        validators[kind].check_schema(validators[kind].schema)
        documents = [YamlFile(path).data for path in root.glob(files)]
        assert documents
        for document in documents:
            validators[kind].validate(document)
    resolved = et.run(
        config("data: {train: train.txt, test: {path: test.txt}}\ntagger: fast\n" + QUICK)
    ).config
    validators["run"].validate(yaml.safe_load(resolved))
    for mistake in ["taggr: hmm", "tagger: hmmm", "tagger: {type: voting, members: [{type: hmm, order: 9}]}"]:
        assert not validators["run"].is_valid(yaml.safe_load(DATA + mistake))
    assert not validators["language"].is_valid({"code": "te", "abbreviation": []})


def test_a_run_tags_a_folder_of_texts(config):
    path = config("data: {train: train.txt, cv: 2}\ntagger: fast\ntag: {path: texts, to: vrt}\n" + QUICK)
    with pytest.raises(et.EnsembleTaggerError, match=r"texts"):
        et.run(path, config.folder / "out")
    assert not (config.folder / "out").exists()
    (config.folder / "texts").mkdir()
    (config.folder / "texts" / "a.txt").write_text("The dog slept.")
    result = et.run(path, config.folder / "out")
    tagged = et.read_corpus(result.tagged / "a.vrt")
    assert tagged.tags == result.model.predict([["The", "dog", "slept", "."]])
    assert yaml.safe_load(result.config)["tag"]["path"] == [str(config.folder.resolve() / "texts")]
