"""Models that release 0.1.0 saved, one of every registered type, give the answers that they gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

import ensemble_tagger as et

FOLDER = Path(__file__).parent / "models" / "v1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture(params=ANSWERS)
def released(request, needs, monkeypatch, tmp_path):
    """A model as it was opened, the same after another save, and their answers."""
    if request.param in ("encoder", "accurate"):
        needs("transformers")
        monkeypatch.chdir(FOLDER)  # which has their encoder, a tiny BERT with random weights
    model = et.load(FOLDER / f"{request.param}.etm")
    model.save(tmp_path / "again.etm")
    return [model, et.load(tmp_path / "again.etm")], ANSWERS[request.param]


def test_it_gives_its_recorded_answers(released):
    models, recorded = released
    for model in models:
        found = model.annotate(recorded["words"])
        assert (found.tags, found.unknown) == (recorded["tags"], recorded["unknown"])
        np.testing.assert_allclose(
            np.concatenate(found.confidences), np.concatenate(recorded["confidences"]), atol=2e-3
        )
        tagged = model.tag_text(recorded["text"])
        assert [[[token.text, token.tag] for token in tokens] for tokens in tagged] == recorded["tokens"]
        if tags := recorded.get("given_tags"):
            own, given = model.analyse(recorded["words"]), model.analyse(recorded["words"][: len(tags)], tags)
            for corpus, layers in ((own, recorded["own"]), (given, recorded["given"])):
                assert {name: getattr(corpus, name) for name in layers} == layers
