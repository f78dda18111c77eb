import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.model.saving import FORMAT_VERSION

RELEASED = Path(__file__).parent / "models"


@pytest.fixture(scope="module")
def entries(sample_train, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.etm"
    members = ["rules", {"type": "brill", "algorithm": "indexed"}, "hmm", "mlp", "ngram", "tree"]
    stack = et.StackingTagger(["fast", {"type": "voting", "members": members}], folds=2, language="kha")
    stack.fit(sample_train[:20]).save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def reopen(tmp_path_factory):
    path = tmp_path_factory.mktemp("damaged") / "model.etm"

    def load(content):
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            with zipfile.ZipFile(path, "w") as archive:
                for name, entry in content.items():
                    archive.writestr(name, entry)
        return et.load(path)

    return load


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def refused_or_tags(reopen, content):
    try:
        tagger = reopen(content)
    except et.ModelError:
        return
    assert len(tagger.annotate([["The", "wug", "is", "here", "."]]).tags[0]) == 5


def test_a_released_ensemble_and_its_members_give_their_recorded_tags():
    tagger, recorded = et.load(RELEASED / "v1.etm"), json.loads((RELEASED / "v1.json").read_text())
    for name, member in {"ensemble": tagger, **tagger.members_}.items():
        found = member.annotate(recorded["words"])
        assert found.tags == recorded[name]["tags"], name
        np.testing.assert_allclose(
            np.concatenate(found.confidences), recorded[name]["confidences"], atol=2e-3
        )


def test_the_file_holds_only_json_and_arrays_of_numbers(entries):
    assert json.loads(entries["model.json"])["version"] == FORMAT_VERSION
    kinds = {np.load(io.BytesIO(entry)).dtype.kind for name, entry in entries.items() if name != "model.json"}
    assert kinds <= set("biuf")


def test_a_pickle_is_never_run(entries, reopen, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for content in (pickle.dumps(Trap()), {**entries, list(entries)[1]: npy(np.array([Trap()]))}):
        with pytest.raises(et.ModelError, match="damaged"):
            reopen(content)
    assert not (tmp_path / "ran").exists()


def test_newer_oversized_and_missing_files_are_refused(entries, reopen, monkeypatch, tmp_path):
    newer = {**json.loads(entries["model.json"]), "version": FORMAT_VERSION + 1}
    with pytest.raises(et.ModelError, match="newer"):
        reopen({**entries, "model.json": json.dumps(newer)})
    with pytest.raises(et.ModelError, match="No such file"):
        et.load(tmp_path / "nothing.etm")
    monkeypatch.setattr("ensemble_tagger.model.saving.MAX_MODEL_BYTES", 1000)
    with pytest.raises(et.ModelError, match="too large"):
        reopen(entries)


@given(st.binary(max_size=200), st.floats(0, 1))
def test_damaged_bytes_are_refused_or_harmless(reopen, noise, place):
    whole = (RELEASED / "v1.etm").read_bytes()
    at = int(len(whole) * place)
    for content in (noise, whole[:at], whole[:at] + noise + whole[at + len(noise) :]):
        refused_or_tags(reopen, content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda array: array[:-1],
        lambda array: array[..., :-1],
        lambda array: array[::-1],
        np.zeros_like,
        lambda array: np.full_like(array, np.nan if array.dtype.kind == "f" else 2**30),
        lambda array: -1 - array if array.dtype.kind in "if" else array.astype(np.float32),
    ],
)
def test_no_kernel_sees_a_bad_array(entries, reopen, damage):
    for name in list(entries)[1:]:
        refused_or_tags(reopen, {**entries, name: npy(damage(np.load(io.BytesIO(entries[name]))))})


@settings(max_examples=150)
@given(st.data(), st.sampled_from([None, -1, 10**30, 0.5, "x", [], {}, [[]], {"$array": "x"}]))
def test_any_value_in_the_manifest_may_be_wrong(entries, reopen, data, value):
    manifest = json.loads(entries["model.json"])

    def places(node):
        for key in node if isinstance(node, dict) else range(len(node[:3])) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    found = list(places(manifest))
    node, key = found[data.draw(st.integers(0, len(found) - 1))]
    node[key] = value
    refused_or_tags(reopen, {**entries, "model.json": json.dumps(manifest)})


def test_a_failed_save_keeps_the_old_file(sample_tagger, tmp_path, monkeypatch):
    (tmp_path / "model.etm").write_text("old")

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(et.EnsembleTaggerError, match="No space"):
        sample_tagger.save(tmp_path / "model.etm")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_same_seed_gives_the_same_file_under_any_jobs_and_hash_seed(root, tmp_path):
    script = """if True:
        import sys, ensemble_tagger as et
        members = ["default", "brill", "crf", "svm", "maxent", "ngram"]
        tagger = et.VotingTagger(members, folds=2, n_jobs=int(sys.argv[1]))
        tagger.fit(et.read_corpus(sys.argv[2])[:40]).save(sys.argv[1])
    """
    for jobs in "13":
        command = [sys.executable, "-c", script, jobs, root / "configs/sample/train.txt"]
        subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": jobs}, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_kernels_are_cached_elsewhere_when_the_package_is_read_only(root, tmp_path):
    package = shutil.copytree(
        root / "ensemble_tagger", tmp_path / "ensemble_tagger", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "engine" / "__pycache__").touch()  # no folder can be made there, even by root
    script = (
        "import numpy; from ensemble_tagger.engine.keys import KeyTable; KeyTable(numpy.ones(1, 'uint64'))"
    )
    environment = {**os.environ, "HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    environment.pop("NUMBA_CACHE_DIR", None)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert list((tmp_path / "home").rglob("*.nbc"))
