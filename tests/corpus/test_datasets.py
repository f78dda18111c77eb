import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app
from ensemble_tagger.corpus import datasets

TELUGU = "/UniversalDependencies/UD_Telugu-MTG/fea14d143ec43ba42b0b82381b55fd509839a1a0/"
RELEASE = "/UniversalDependencies/UD_Telugu-Tiny/archive/refs/tags/r2.16.zip"


@pytest.fixture
def served(corpora, tmp_path, monkeypatch):
    """URL paths and their bytes on a loopback server that stands in for GitHub, with an empty cache."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("ENSEMBLE_TAGGER_DATA")
        monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", str(tmp_path))
        monkeypatch.setenv("ENSEMBLE_TAGGER_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield files
        server.shutdown()


def test_a_dataset_is_downloaded_once(corpora, served):
    served.update({TELUGU + file.name: file.read_bytes() for file in (corpora / "te_mtg").iterdir()})
    downloaded = et.load_dataset("te_mtg")
    assert downloaded.dev == et.read_corpus(corpora / "te_mtg/te_mtg-ud-dev.conllu")
    served.clear()
    assert et.load_dataset("te_mtg").train == downloaded.train


def test_a_failed_or_altered_download_leaves_nothing(served, tmp_path):
    with pytest.raises(et.DataError, match=r"Not Found.*ENSEMBLE_TAGGER_DATA"):
        et.load_dataset("te_mtg")
    served[TELUGU + "te_mtg-ud-train.conllu"] = b"something else"
    with pytest.raises(et.DataError, match="SHA-256"):
        et.load_dataset("te_mtg")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_splits_are_derived_from_a_download(corpora, served):
    name = "pa_puntb-ud-test.conllu"
    served[f"/{datasets.DATASETS['pa_puntb'].location}/{name}"] = (corpora / "raw" / name).read_bytes()
    for path in et.load_dataset("pa_puntb").paths.values():
        assert path.read_bytes() == (corpora / "pa_puntb" / path.name).read_bytes()


def test_splits_are_derived_from_nltk_archives(corpora):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        packing.write(corpora / "raw/telugu.pos", "indian/telugu.pos")
        packing.writestr("brown/ca01", "".join(f"\n\n\tWord/nn {n}/cd ./. \n" for n in range(11)))
        packing.writestr("brown/cats.txt", "ca01 news\n")
        packing.writestr("conll2000/train.txt", "He PRP B-NP\n")
        packing.writestr("conll2000/test.txt", "ran VBD B-VP\n")
    telugu, brown, chunks = (
        datasets.DATASETS[name].split(archive) for name in ("te_iiit", "en_brown", "en_conll2000")
    )
    assert telugu == tuple(et.read_corpus(corpora / "te_iiit" / file) for file in ("train.tsv", "test.tsv"))
    assert (len(brown[0]), [words[1] for words in brown[1].words]) == (9, ["0", "10"])
    assert [split.chunks for split in chunks] == [[["B-NP"]], [["B-VP"]]]


def test_each_download_has_the_checksum_of_the_real_file(corpora):
    for name, published in datasets.DATASETS.items():
        for file in () if published.split else published.file_names().values():
            assert (
                datasets.checksum(name, file)
                == hashlib.sha256((corpora / name / file).read_bytes()).hexdigest()
            )


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(et.ConfigError, match="Did you mean 'te_mtg'"):
        et.load_dataset("te_mgt")


def run(*arguments, input=None):
    return CliRunner().invoke(app, list(arguments), input=input)


def release(readme="License: CC BY 4.0\nIncludes text: yes\n", **splits):
    """A treebank as GitHub packs it. Each sentence is one noun."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packing:
        packing.writestr("UD_Telugu-Tiny-r2.16/README.md", readme)
        packing.writestr("UD_Telugu-Tiny-r2.16/not-to-release/te_tiny-ud-train.conllu", "drafts")
        for split, words in splits.items():
            rows = (f"1\t{word}\t{word}\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for word in words)
            packing.writestr(
                f"UD_Telugu-Tiny-r2.16/te_tiny-ud-{split.replace('_', '-')}.conllu", "".join(rows)
            )
    return archive.getvalue()


def words_of(name):
    dataset = et.load_dataset(name)
    return [
        "".join(word for [word] in split.words)
        for split in (dataset.train, dataset.dev, dataset.test)
        if split
    ]


@pytest.mark.parametrize(
    ("splits", "words"),
    [
        ({"train_b": "cd", "train_a": "ab", "dev": "e", "test": "f"}, ["abcd", "e", "f"]),
        ({"train": "ab", "test": "c"}, ["ab", "c"]),
        ({"test": "abcde"}, ["abcd", "e"]),
    ],
)
def test_any_treebank_goes_by_its_repositorys_name(served, caplog, monkeypatch, tmp_path, splits, words):
    served[RELEASE] = release(**splits)
    assert words_of("UD_Telugu-Tiny") == words
    assert "The licence of UD_Telugu-Tiny: CC BY 4.0." in caplog.text
    served.clear()
    assert words_of("UD_Telugu-Tiny") == words

    zipfile.ZipFile(io.BytesIO(release(**splits))).extractall(tmp_path / "own")
    (tmp_path / "own/UD_Telugu-Tiny-r2.16").rename(tmp_path / "own/UD_Telugu-Own")
    monkeypatch.setenv("ENSEMBLE_TAGGER_DATA", str(tmp_path / "own"))
    assert words_of("UD_Telugu-Own") == words


@pytest.mark.parametrize(
    ("archive", "message"),
    [
        (None, "Release 2.16 has no such treebank"),
        (b"<html>Please sign in</html>", "damaged"),
        (release(), "no test file"),
        (release("Includes text: no", test="_"), "without its words"),
        (release(" " * 40_000_000, test="a"), "unpacks to over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_treebank_that_cannot_be_had_leaves_nothing(served, tmp_path, archive, message):
    served.update({RELEASE: archive} if archive else {})
    with pytest.raises(et.DataError, match=message):
        et.load_dataset("UD_Telugu-Tiny")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_ltrc_treebank_comes_in_telugu_script_with_its_layers(corpora, served, caplog):
    name = "iiit_hcu_intra_chunk_v1.conll"
    served[f"/{datasets.DATASETS['te_ltrc'].location}/{name}"] = (corpora / "raw" / name).read_bytes()
    dataset = et.load_dataset("te_ltrc")
    assert "CC BY-NC-SA 4.0" in caplog.text
    assert (len(dataset.train), len(dataset.test), dataset.train.tag_layer) == (2548, 637, "xpos")
    assert {"lemma", "feats", "chunk", "head", "deprel"} < dataset.train.layers.keys()
    assert not any("&" in lemma for row in dataset.train.layers["lemma"] for lemma in row if lemma)
    assert {match.text for match in et.search(dataset.train, "NULL", show="lemma")} == {"NULL"}
    native = set(map(tuple, et.read_corpus(corpora / "raw/iiit_hcu_inter_chunk_utf.ssf").words))
    assert sum(tuple(words) in native for words in dataset.test.words) > 0.8 * len(dataset.test)


def test_a_name_works_wherever_a_corpus_does(served, monkeypatch, tmp_path):
    served[RELEASE] = release(train="abcdefg", dev="hi", test="jkl")
    monkeypatch.chdir(tmp_path)
    name = "UD_Telugu-Tiny"
    assert "7 sentences" in run("train", name, "--dev", name, "--tagger", "hmm", "-o", "model.etm").stderr
    for arguments, tokens in [(name, 3), (f"{name}:dev", 2)]:
        assert json.loads(run("evaluate", "model.etm", arguments, "--json").stdout)["tokens"] == tokens
    assert run("convert", f"{name}:test", "--to", "slash").stdout.split() == ["j/NOUN", "k/NOUN", "l/NOUN"]
    assert "only train, dev, test" in run("check", f"{name}:tset").stderr

    assert run("init", name, "--test", name).exit_code == 0
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("tagger: default", "tagger: hmm"))
    assert run("run", "config.yaml").exit_code == 0
    assert "te_tiny-ud-test.conllu" in (tmp_path / "runs/config/report.html").read_text()

    (tmp_path / name).write_text("own/NOUN file/NOUN\n")
    assert run("search", "*", name, "--count").stdout == "2\n"


def test_as_a_model_it_is_trained_once_with_all_its_layers_and_its_plugin(served, caplog):
    served[RELEASE] = release(train="abcdefg", test="h")
    assert "1\ta\ta\tNOUN\t_\t_\t0\troot" in run("tag", "UD_Telugu-Tiny", input="a").stdout
    assert "7 tokens of UD_Telugu-Tiny, with the plugin 'te'. Their licence: CC BY 4.0" in caplog.text
    caplog.clear()
    assert et.load(et.ready_model("UD_Telugu-Tiny")).inventory.language.code == "te"
    assert not caplog.text
