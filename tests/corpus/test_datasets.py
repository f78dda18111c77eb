import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import ensemble_tagger as et
from ensemble_tagger.corpus import datasets

TELUGU = "/UniversalDependencies/UD_Telugu-MTG/fea14d143ec43ba42b0b82381b55fd509839a1a0/"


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
