import gzip
import io
import json
import os
import select
import signal
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import ensemble_tagger as et
from benchmarks.raw_text import TARGETS, raw_text_f1
from ensemble_tagger.cli.main import app
from ensemble_tagger.corpus.datasets import dataset_paths

TEXT = "The dog sleeps. She didn't\nsee it."
WORDS = [["The", "dog", "sleeps", "."], ["She", "did", "n't", "see", "it", "."]]
CONLLU = "# note\r\n1\tThe\tthe\t{}\tx\t_\t2\tdet\t_\tA=b\r\n2\tdog\t_\t{}\ty\t_\t0\troot\t_\t_\r\n\r\n"
COMMAND = [sys.executable, "-m", "ensemble_tagger", "tag"]


@pytest.fixture
def tag(sample_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(TEXT)
    return lambda *arguments, input=b"": CliRunner().invoke(
        app, ["tag", str(sample_model), *arguments], input
    )


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_raw_text_gives_words_and_tags_in_columns(tag, sample_tagger):
    expected = "".join(
        "".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n"
        for sentence in sample_tagger.tag_sents(WORDS)
    )
    assert (
        tag(input=TEXT).stdout
        == tag("in.txt").stdout
        == tag("-", input=TEXT.encode("utf-16")).stdout
        == expected
    )


@pytest.mark.parametrize(
    ("format", "words"),
    [
        ("text", [["Go", "."], ["Stop", "now", "here"]]),
        ("lines", [["Go", ".", "Stop", "now"], ["here"]]),
        ("tokens", [["Go.", "Stop", "now"], ["here"]]),
    ],
)
def test_the_three_kinds_of_untagged_text(tag, format, words):
    result = tag("--format", format, "--to", "jsonl", input="Go. Stop now\nhere\n\n")
    assert [record["words"] for record in records(result)] == words


class Trickle(io.RawIOBase):
    def __init__(self, data, size):
        self.data, self.size = io.BytesIO(data), size

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[: self.size])


@given(st.text("aB1 .?'\"\n\r।é", max_size=60), st.integers(1, 9))
def test_a_stream_is_cut_like_the_whole_text_however_it_arrives(sample_tagger, text, size):
    output = io.BytesIO()
    et.FileTagger(sample_tagger, format="text", to="jsonl").tag(Trickle(text.encode(), size), output)
    found = [json.loads(line) for line in output.getvalue().splitlines()]
    assert [list(zip(each["words"], each["offsets"], each["tags"], strict=True)) for each in found] == [
        [(token.text, [token.start, token.end], token.tag) for token in sentence]
        for sentence in sample_tagger.tag_text(text)
    ]
    assert all(each["text"] == text[each["offsets"][0][0] : each["offsets"][-1][1]] for each in found)


def test_conllu_from_raw_text_records_spacing_and_multiword_tokens(tag):
    rows = [line.split("\t") for line in tag("--to", "conllu", input="She didn't.").stdout.splitlines()[2:-1]]
    assert rows[0] == ["# text = She didn't."]
    assert [row[0] + " " + row[1] for row in rows[1:]] == ["1 She", "2-3 didn't", "2 did", "3 n't", "4 ."]
    assert [row[0] for row in rows[1:] if row[9] == "SpaceAfter=No"] == ["2-3"]


def test_a_corpus_keeps_all_but_its_tags(tag):
    assert tag(input=CONLLU.format("_", "X")).stdout_bytes.decode() == CONLLU.format("DET", "NOUN")


def test_existing_tags_can_be_kept(tag):
    result = tag("--keep-tags", input=CONLLU.format("_", "MINE"))
    assert result.stdout_bytes.decode() == CONLLU.format("DET", "MINE")


def test_confidences_and_unknown_words(tag):
    (record,) = records(tag("--confidence", "--to", "jsonl", input="The zyxxy ."))
    assert record["unknown"] == [False, True, False]
    assert 1 >= record["confidences"][0] > record["confidences"][1] > 0


@pytest.mark.parametrize(
    "lexicon",
    [
        "dog\tVERB\nsleeps\tADJ ADV\n",
        "# mine\ndog VERB  # really\n\nsleeps ADJ\nsleeps ADV",
        "\ufeffMy words;;\r\nWord;Tags;\r\ndog;VERB;\r\n;;\r\nsleeps;ADJ;ADV\r\n",
        'dog,VERB\n",",PUNCT\nsleeps,"ADJ, ADV"\n',
        'remark,POS,word\nfine,VERB,dog\n,"ADJ|ADV",sleeps\n',
        '"\tPUNCT\n"dog"\t"VERB"\nsleeps\tADJ\t\n',
        "dog/VERB\nNew York PROPN\nsleeps ADJ, ADV\n",
    ],
)
def test_a_lexicon_file_narrows_the_tags(tag, tmp_path, lexicon):
    (tmp_path / "words.txt").write_bytes(lexicon.encode())
    tags = records(tag("in.txt", "--lexicon", "words.txt", "--to", "jsonl"))[0]["tags"]
    assert tags[1] == "VERB"
    assert tags[2] in ("ADJ", "ADV")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dog\tNOUNS", "words.txt:2: unknown tag 'NOUNS'. Did you mean 'NOUN'"),
        ("dog", "words.txt:2: expected a word"),
    ],
)
def test_a_mistake_in_a_lexicon_is_named_with_its_line(tag, tmp_path, line, message):
    (tmp_path / "words.txt").write_text(f"cat NOUN\n{line}\n")
    result = tag("in.txt", "--lexicon", "words.txt")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("name", ["out.conllu", "out.csv", "out.xlsx", "out.jsonl.gz", "out.txt"])
def test_the_outputs_name_chooses_its_format(tag, tmp_path, name):
    assert tag("in.txt", "in.txt", "-o", name).exit_code == 0
    format = {"out.txt": "tsv"}.get(name, name.split(".")[1])
    assert et.read_corpus(tmp_path / name, format=format).words == WORDS * 2
    assert (tmp_path / name).read_bytes().startswith(gzip.compress(b"")[:2]) == name.endswith(".gz")


def test_an_output_is_replaced_only_on_success(tag, tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    (tmp_path / "bad.txt").write_bytes(b"Fine.\n\xff")
    result = tag("in.txt", "bad.txt", "-o", "out.tsv")
    assert result.exit_code == 2
    assert "bad.txt:2" in result.stderr
    assert (tmp_path / "out.tsv").read_text() == "old"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["bad.txt", "in.txt", "out.tsv"]


def test_an_input_is_replaced_only_when_asked(tag, tmp_path, sample_model):
    corpus = tmp_path / "a.conllu"
    corpus.write_bytes(CONLLU.format("_", "_").encode())
    assert "is also an input" in tag("a.conllu", "-o", "./a.conllu").stderr
    assert "is also an input" in tag("a.conllu", "--in-place", "-o", str(sample_model)).stderr
    assert corpus.read_bytes().decode() == CONLLU.format("_", "_")
    assert tag("a.conllu", "--in-place").exit_code == 0
    assert corpus.read_bytes().decode() == CONLLU.format("DET", "NOUN")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.txt", "missing.txt"], "cannot read missing.txt"),
        (["--to", "conlu"], "Did you mean 'conllu'"),
        (["--format", "line"], "Did you mean 'lines'"),
        (["--to", "slash", "--confidence"], "no room for confidences"),
        (["--to", "tokens"], "no room for tags"),
        (["--out-dir", "out"], "need files"),
        (["in.txt", "--out-dir", "out", "-o", "x"], "either"),
        (["in.txt", "--out-dir", "in.txt"], "cannot make the folder"),
    ],
)
def test_mistakes_get_one_message(tag, arguments, message):
    result = tag(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_overlong_word_is_refused_with_its_line(tag):
    assert ":2: the word that starts" in tag(input="Fine.\n" + "a" * 20_000).stderr


def test_empty_input_gives_empty_output(tag):
    result = tag(input="\n \n")
    assert (result.exit_code, result.stdout) == (0, "")


def test_memory_does_not_grow_with_the_input(sample_train, tmp_path, monkeypatch):
    monkeypatch.setattr("ensemble_tagger.annotate.raw_text.BLOCK_CHARACTERS", 1)
    tagger = et.FileTagger(et.make_tagger("hmm", n_jobs=1).fit(sample_train))

    def peak(lines):
        (tmp_path / "in.txt").write_text(("unterminated" * 4 + " sentences" * 2 + "\n") * lines)
        tracemalloc.start()
        tagger.tag(tmp_path / "in.txt", tmp_path / "out.tsv")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak(1)
    assert peak(40_000) < 1.2 * peak(8_000)


def read_until(descriptor, end):
    data = b""
    while end not in data:
        assert select.select([descriptor], [], [], 120)[0], f"no answer after {data!r}"
        data += (chunk := os.read(descriptor, 1 << 16))
        assert chunk
    return data


def test_each_line_is_answered_while_the_sender_waits(sample_model):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, sample_model], bufsize=0, **pipes) as process:
        for line, first in ((b"The dog sleeps.\n", b"The\tDET"), (b"She has no terminator\n", b"She\tPRON")):
            process.stdin.write(line)
            assert read_until(process.stdout.fileno(), b"\n\n").startswith(first)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_a_terminal_gets_a_bar_for_a_file_and_no_control_characters_from_text(sample_model, tmp_path, needs):
    ours, theirs = needs("pty").openpty()
    (tmp_path / "in.txt").write_text("The \x1b[2J dog.")
    command = [*COMMAND, sample_model, tmp_path / "in.txt"]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([*command, "--to", "conllu"], stdout=theirs, stderr=theirs, env=environment, check=True)
    shown = read_until(ours, b"\r\n\r\n")
    assert rb"The \x1b[2J dog." in shown
    assert b"\x1b[2J" not in shown
    subprocess.run([*command, "-o", tmp_path / "out.tsv"], stderr=theirs, env=environment, check=True)
    assert b"Tagging" in read_until(ours, b"100%")


def test_a_closed_pipe_ends_the_command_quietly(sample_model, tmp_path):
    (tmp_path / "in.txt").write_text(TEXT * 20_000)
    command = [*COMMAND, sample_model, tmp_path / "in.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.fixture(scope="module")
def telugu_model(corpora, tmp_path_factory):
    path = tmp_path_factory.mktemp("telugu") / "te.etm"
    et.make_tagger("default", language="te").fit(et.read_corpus(dataset_paths("te_mtg")["train"])[:200]).save(
        path
    )
    return path


def test_text_in_wx_notation_is_tagged_as_in_its_own_script(telugu_model):
    arguments = ["tag", str(telugu_model), "--script", "wx", "--to", "slash"]
    result = CliRunner().invoke(app, arguments, "Ayana vaccAdu. nenu iMtiki veVlYlYAnu.")
    assert result.stdout == "Ayana/PRON vaccAdu/VERB ./PUNCT\nnenu/PRON iMtiki/NOUN veVlYlYAnu/VERB ./PUNCT\n"


def test_tagging_in_a_new_process_imports_no_training_library(telugu_model, cli):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = cli("tag", telugu_model, input="నేను ఇంటికి వెళ్ళాను.", env=environment)
    assert result.stdout == "నేను\tPRON\nఇంటికి\tNOUN\nవెళ్ళాను\tVERB\n.\tPUNCT\n\n"
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "numba" in imported
    training = {"sklearn", "sklearn_crfsuite", "pycrfsuite", "nltk", "hmmlearn", "joblib", "torch"}
    assert not imported & {*training, "matplotlib", "openpyxl", "pooch", "rich"}


@pytest.mark.parametrize("name", TARGETS)
def test_raw_text_is_cut_as_the_treebank_was(corpora, name):
    paths = dataset_paths(name)
    f1 = raw_text_f1(et.make_tagger("hmm").fit(et.read_corpus(paths["train"])), paths["test"])
    assert all(f1[measure] >= least for measure, least in TARGETS[name].items()), f1


def test_a_language_gives_its_stems_as_lemmas_but_replaces_none(tmp_path):
    def lemmas(*arguments, text=None):
        result = CliRunner().invoke(app, ["tag", "te", *arguments], text)
        return [line.split("\t")[2] for line in result.stdout.splitlines() if line[:1].isdigit()]

    assert lemmas("--to", "conllu", text="పిల్లలు అన్నారు")[1] == "అను"
    given = tmp_path / "given.conllu"
    rest = "\t_" * 7
    given.write_text(f"1\tఅన్నారు\tmine{rest}\n2\tఅన్నారు\t_{rest}\n\n", encoding="utf-8")
    assert lemmas(str(given)) == ["mine", "అను"]
    assert CliRunner().invoke(app, ["tag", "te"], "అన్నారు").stdout.split() == ["అన్నారు", "VERB"]


def test_other_tags_go_into_xpos_and_the_language_fills_upos(tmp_path):
    corpus = et.Corpus([["పిల్లలు", "అని", "వెళ్ళారు"]], [["N_NN", "CC_CCS_UT", "V_VM_VF"]])
    et.make_tagger("hmm", language="te").fit(corpus).save(tmp_path / "bis.etm")
    arguments = ["tag", str(tmp_path / "bis.etm"), "--to", "conllu"]
    lines = CliRunner().invoke(app, arguments, "పిల్లలు అని వెళ్ళారు").stdout.splitlines()
    assert [line.split("\t")[3:5] for line in lines if line[:1].isdigit()] == [
        ["NOUN", "N_NN"],
        ["SCONJ", "CC_CCS_UT"],
        ["VERB", "V_VM_VF"],
    ]
