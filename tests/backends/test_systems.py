"""Systems unlike ours, simulated."""

import subprocess
import sys
import tempfile

import pytest

import ensemble_tagger as et

WITHOUT_LIBRARIES = """
import sys
sys.modules.update(hmmlearn=None, sklearn_crfsuite=None)
import ensemble_tagger as et
words, tags = [["a", "b"]] * 9, [["X", "Y"]] * 9
print(et.CRFTagger().fit(words, tags).algorithm_)
for tagger in et.CRFTagger(algorithm="lbfgs"), et.make_tagger("baum_welch"):
    try:
        tagger.fit(words, tags, raw=words)
    except et.EnsembleTaggerError as error:
        print(error)
"""


def test_a_library_without_a_wheel_is_done_without_or_named():
    said = subprocess.check_output([sys.executable, "-c", WITHOUT_LIBRARIES], text=True).splitlines()
    assert [line.split()[-1] for line in said] == ["adagrad", "sklearn-crfsuite", "hmmlearn"]


def test_crfsuite_gets_an_ascii_path_whatever_the_users_name(tmp_path, monkeypatch):
    library = pytest.importorskip("sklearn_crfsuite")

    def fit_as_on_windows(self, *data, fit=library.CRF.fit):
        assert self.modelfile.name.isascii()
        return fit(self, *data)

    (tmp_path / "రాము").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "రాము"))
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path))
    monkeypatch.setattr(library.CRF, "fit", fit_as_on_windows)
    assert et.CRFTagger(algorithm="lbfgs").fit([["a", "b"]], [["X", "Y"]]).predict([["a", "b"]]) == [
        ["X", "Y"]
    ]
