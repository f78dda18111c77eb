import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app


@pytest.fixture
def command(tmp_path, root, monkeypatch):
    """Runs a command line in a copy of the sample's folder, and gives what it printed."""
    monkeypatch.chdir(shutil.copytree(root / "configs" / "sample", tmp_path / "sample"))

    def run(line, *more, status=0, stderr=False):
        result = CliRunner().invoke(app, [*line.split(), *map(str, more)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status or stderr else result.stdout

    return run


def test_train_and_evaluate_give_what_python_does(command, sample_train, sample_test):
    assert command("train train.txt -o hmm.etm --tagger hmm") == ""
    scores = json.loads(command("evaluate hmm.etm test.txt --json"))
    assert scores["accuracy"] == et.HMMTagger().fit(sample_train).score(sample_test)
    assert f"{100 * scores['unknown_accuracy']:.2f}" in command("evaluate hmm.etm test.txt")
    assert "Commonest errors" in command("evaluate hmm.etm test.txt --details --tables tables")
    assert {"per_tag.csv", "per_tag.tex"} < {path.name for path in Path("tables").iterdir()}


def test_evaluate_shows_a_saved_ensembles_members(command, sample_model, sample_tagger):
    printed = command("evaluate --details", sample_model, "test.txt")
    assert all(f"sample/{name}" in printed for name in sample_tagger.members_)
    assert "error overlap" in printed


def test_compare_takes_models_and_tagged_files(command, sample_test):
    command("train train.txt -o hmm.etm --tagger hmm")
    et.write_corpus(et.Corpus(sample_test.words, et.load("hmm.etm").predict(sample_test.words)), "hmm.conllu")
    tests = json.loads(command("compare test.txt hmm.etm hmm.conllu test.txt --json"))["significance"]
    assert [(row["difference"] < 0, row["p"] < 0.001) for row in tests] == [(0, 0), (1, 1), (1, 1)]


def test_cross_validate(command, sample_train):
    result = json.loads(
        command("cross-validate train.txt --tagger hmm --tagger ngram --folds 2 --curve --json")
    )
    assert result["accuracy"] == et.cross_validate("hmm", sample_train, 2).main["accuracy"]
    assert (len(result["folds"]), len(result["learning_curve"])) == (2, 8)


def test_a_model_of_telugu_script_is_scored_on_wx(command):
    Path("native.txt").write_text("నేను/PRP వచ్చాను/VM\n", encoding="utf-8")
    Path("wx.txt").write_text("nenu/PRP vaccAnu/VM\n")
    command("train native.txt -o te.etm --tagger hmm --language te")
    assert json.loads(command("evaluate te.etm wx.txt --script wx --json"))["unknown_tokens"] == 0


def test_init_writes_a_config_that_runs(command):
    awkward = Path("test.txt").rename("no: #1 [ఇల్లు].txt")
    command("init", awkward)
    assert command("run config.yaml").startswith("cross-validation: Scores on 50 sentences")
    assert f"from {awkward}." in Path("runs/config/report.html").read_text(encoding="utf-8")
    assert "already exists" in command("init train.txt", status=2)


def test_a_windows_path_typed_into_the_starter_config_is_read_as_typed(command):
    command("init train.txt")
    config = Path("config.yaml")
    config.write_text(config.read_text().replace("train.txt", r"Users\new.txt"))
    assert r"Users\new.txt: No such file" in command("run config.yaml", status=2)


def test_a_share_given_for_the_test_set_is_pointed_to_cross_validation(command):
    Path("run.yaml").write_text("data: {train: train.txt, test: 0.2}")
    assert "write 'cv: 5'" in command("run run.yaml", status=2)


def test_train_replaces_a_model_under_any_name_and_takes_a_folder_of_raw_text(command):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("The dog sleeps.")
    command("train test.txt -o model --tagger ngram")
    command("train test.txt -o model --tagger baum_welch --raw texts")
    assert isinstance(et.load("model"), et.BaumWelchTagger)


def test_scores_come_with_the_note_that_explains_them(command, sample_model):
    assert "bootstrap" in command("evaluate", sample_model, "test.txt")


def test_scoring_on_the_training_corpus_is_warned_of(command, sample_model):
    assert "trained on every word" in command("evaluate", sample_model, "train.txt", stderr=True)
    assert "trained on every word" in command("compare train.txt", sample_model, stderr=True)
    assert command("evaluate", sample_model, "test.txt", stderr=True) == ""


def test_a_runs_folder_stands_for_its_model(command, sample_model):
    Path("run").mkdir()
    Path("run/model.etm").write_bytes(sample_model.read_bytes())
    for line in ("tag {} test.txt", "evaluate {} test.txt --json", "review {} test.txt", "explain {} Go"):
        assert command(line.format("run")).replace('"run', '"model') == command(
            line.format("run/model.etm")
        ).replace('"run', '"model')


def test_a_language_is_scored_and_tags_with_its_rules_alone(command, language_folder):
    folder = language_folder("tagsets: {own: {D: {upos: DET}, N: {upos: NOUN}}}\nguess: [N]", lexicon="the D")
    Path("upos.txt").write_text("the/DET dog/NOUN barks/VERB well/ADV\n")
    assert json.loads(command("evaluate --json", folder, "upos.txt"))["accuracy"] == 0.5
    assert command("tag", folder, "upos.txt") == "the/D dog/N barks/N well/N\n"
    command("tag --out-dir out", folder, "upos.txt")
    assert Path("out/upos.txt").read_text() == "the/D dog/N barks/N well/N\n"


def test_text_and_file_names_are_told_apart(command, sample_model):
    assert "To tag a sentence" in command("tag", sample_model, "Is it here?", status=2)
    assert "is not read" in command("explain", sample_model, "test.txt", stderr=True)


def test_json_keeps_words_readable_and_controls_escaped(command, sample_model):
    printed = command("explain --json", sample_model, "ఇల్లు a\x9bb")
    assert "ఇల్లు" in printed
    assert "\x9b" not in printed
    assert json.loads(printed)[0][0]["word"] == "ఇల్లు"


def test_a_search_that_finds_nothing_says_so(command):
    assert "Nothing matches" in command("search /NN train.txt", stderr=True)
    assert command("search /NOUN train.txt", stderr=True) == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train train.txt -o train.txt", "also an input"),
        ("train train.txt -o test.txt", "exists and is not a model"),
        ("evaluate test.txt m.etm", "in the right order"),
        ("compare a.etm b.etm test.txt", "in the right order"),
        ("tag test.txt m.etm", "in the right order"),
        ("tag . test.txt", "holds neither a run's model.etm nor a language.yaml"),
        ("tag m.etm test.txt -o .", "give --out-dir"),
        ("run train.txt", "`ensemble-tagger init` writes one"),
        ("train train.txt -o nowhere/m.etm", "a folder that exists"),
        ("train train.txt -o m.etm --tagger crff", "Did you mean 'crf'"),
        ("evaluate missing.etm test.txt", "cannot open the model"),
        ("evaluate train.txt test.txt", "the words differ"),
        ("run missing.yaml", "cannot read missing.yaml"),
        ("init README.md", "no tagged format"),
        ("init .", "part of the corpus"),
        ("schema languages", "Did you mean 'language'"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_nothing(command, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in command(line, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_cluster_runs_folds_and_members_as_this_machine_does(command, needs):
    Path("run.yaml").write_text(
        "data: {train: test.txt, cv: 2}\ntagger: {type: voting, members: [hmm, ngram], folds: 2}\n"
        "evaluation: {learning_curve: false}"
    )
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with needs("distributed").LocalCluster(n_workers=2, processes=False, **loopback) as cluster:
        assert command("run run.yaml --scheduler", cluster.scheduler_address) == command("run run.yaml")
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 2 * 3 + 2
