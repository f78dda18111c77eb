"""What every backend of docs/more-backends.md must do, and the encoder's own behaviour."""

import json
import pickle
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import ensemble_tagger as et
from ensemble_tagger.backends.neural.pretrained import WordEncoder, open_encoder, windows

SPECS = {
    "tree": {"type": "tree", "min_leaf": 1},
    "stems": {"type": "hmm", "split_stems": True},
    "baum_welch": {"type": "baum_welch", "iterations": 2},
    "hybrid": {"type": "hybrid", "folds": 3},
    "self_training": {"type": "self_training", "teacher": "hmm", "student": "fast"},
    "bigru": {"type": "bigru", "hidden": 16, "epochs": 3, "dropout": 0.2},
    "encoder": {"type": "encoder", "C": 1.0},
}
ODD_SENTENCES = [[], ["😀", "", "\u200d", "a b", "x\ny", "\ud800", "[PAD]", "q" * 5000], ["the"] * 300]


@pytest.fixture(scope="session")
def tiny_encoder(needs, sample_train, tmp_path_factory):
    """A BERT with random weights and room for 30 pieces, which are the sample's words and letters."""
    torch, transformers = needs("torch"), needs("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({word.lower() for word in chain.from_iterable(sample_train.words)})
    letters = [prefix + letter for letter in "abcdefghijklmnopqrstuvwxyz" for prefix in ("", "##")]
    pieces = list(dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters]))
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=96, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=16, max_position_embeddings=34,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=SPECS)
def spec(request, needs):
    if request.param == "bigru":
        needs("torch")
    if request.param == "encoder":
        return {**SPECS["encoder"], "model": str(request.getfixturevalue("tiny_encoder"))}
    return SPECS[request.param]


@pytest.fixture(scope="module")
def fitted(spec, sample_train, sample_test):
    return et.make_tagger(spec).fit(sample_train, raw=sample_test.words)


def test_it_beats_the_ngram_baseline_or_for_a_random_encoder_chance(fitted, sample_train, sample_test):
    least = (
        0.55
        if isinstance(fitted, et.EncoderTagger)
        else et.NGramTagger().fit(sample_train).score(sample_test)
    )
    assert fitted.score(sample_test) > least


def test_a_clone_on_one_core_learns_the_same(fitted, sample_train, sample_test):
    copy = clone(fitted)
    assert repr(copy) == repr(fitted)
    assert et.make_tagger(fitted.spec()).spec(defaults=True) == fitted.spec(defaults=True)
    copy.set_params(n_jobs=1).fit(sample_train, raw=sample_test.words)
    assert copy.annotate(sample_test.words) == fitted.annotate(sample_test.words)


def test_saved_and_pickled_copies_agree(fitted, sample_test, tmp_path):
    fitted.save(tmp_path / "model.etm")
    for copy in (et.load(tmp_path / "model.etm"), pickle.loads(pickle.dumps(fitted))):
        assert copy.annotate(sample_test.words) == fitted.annotate(sample_test.words)


def test_odd_input_gets_tags_and_probabilities(fitted):
    assert fitted.predict([]) == []
    assert [len(tags) for tags in fitted.predict(ODD_SENTENCES)] == [0, 8, 300]
    assert set(chain.from_iterable(fitted.predict(ODD_SENTENCES))) <= set(fitted.classes_)
    assert np.allclose(np.vstack(fitted.predict_proba(ODD_SENTENCES)).sum(axis=1), 1, atol=1e-3)


def test_known_tags_and_a_lexicon_are_kept(fitted):
    tags = fitted.predict([["the", "dog", "ran"]], known=[["VERB", None, None]], lexicon={"ran": "DET"})
    assert tags[0][::2] == ["VERB", "DET"]


def test_threads_may_share_it(fitted, sample_train):
    parts = [[words[::-1] for words in sample_train.words[start::8]] for start in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fitted.predict, parts)) == list(map(fitted.predict, parts))


@pytest.mark.parametrize(
    "tags", [[["X", "X"], [], ["X", None]], [["X", "Y"], [], [None, None]], [[None, None], [], ["X", "Y"]]]
)
def test_it_trains_on_almost_nothing(spec, tags):
    tagger = et.make_tagger(spec).fit([["a", "b"], [], ["c", "d"]], tags, raw=[["a", "d"], []])
    assert set(tagger.predict([["a", "new"]])[0]) <= {"X", "Y"}


def test_arrays_of_the_wrong_shape_or_range_are_refused(fitted):
    state = fitted.get_state()
    damage = [
        {name: wrong}
        for name, value in state.items()
        if isinstance(value, np.ndarray) and value.size
        for wrong in (value[..., :-1], np.full_like(value, np.nan if value.dtype.kind == "f" else 2**30))
    ]
    stranger = et.HMMTagger().fit([["a"]], [["X"]])
    damage += [{name: stranger} for name, value in state.items() if isinstance(value, et.Tagger)]
    assert damage
    for change in damage:
        with pytest.raises(ValueError):
            clone(fitted).restore(fitted.inventory, {**state, **change})


@pytest.mark.parametrize("name", ["bigru", "encoder", "accurate"])
def test_a_missing_extra_is_named(name, monkeypatch, sample_train, tmp_path, needs):
    needs("torch")
    for module in ("torch", "transformers"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(et.EnsembleTaggerError, match="'neural' extra"):
        et.make_tagger(name, n_jobs=1).fit(sample_train[:10])


def test_tagging_imports_no_trainer(needs, sample_train, tiny_encoder, tmp_path):
    specs = [spec for name, spec in SPECS.items() if name != "encoder"]
    specs.append({**SPECS["self_training"], "teacher": {"type": "encoder", "model": tiny_encoder}})
    for number, spec in enumerate(specs):
        tagger = et.make_tagger(spec).fit(sample_train[:20], raw=sample_train.words[20:30])
        tagger.save(tmp_path / f"{number}.etm")
    script = (
        "import glob, sys, ensemble_tagger as et\n"
        "print(len([et.load(path).annotate([['a', 'b']]) for path in glob.glob('*.etm')]))\n"
        "print({'torch', 'transformers', 'sklearn', 'hmmlearn', 'joblib'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.split() == [str(len(specs)), "set()"], result.stderr


def test_the_tree_tags_as_scikit_learn_does(sample_train, sample_test, monkeypatch):
    from ensemble_tagger.backends.linear.base import feature_matrix
    from ensemble_tagger.engine.batch import Batch

    monkeypatch.setattr("ensemble_tagger.backends.linear.tree._PARENT_COUNT", 0)
    tagger = et.TreeTagger().fit(sample_train)
    space, tree = tagger.grow(tagger.training_set(sample_train))
    matrix = feature_matrix(space.extract(Batch.encode(sample_test.words)), len(space.table))
    assert np.allclose(
        np.vstack(tagger.predict_proba(sample_test.words)), tree.predict_proba(matrix), atol=1e-6
    )


def test_a_tree_with_a_loop_is_refused(sample_train):
    tagger = et.TreeTagger().fit(sample_train)
    with pytest.raises(ValueError, match="loop"):
        tagger.set_state({**tagger.get_state(), "branches": np.zeros_like(tagger.branches_)})


def test_a_known_stem_lends_its_tag_to_a_new_form():
    stems = {"NOUN": ["kitap", "masal", "orman"], "VERB": ["koşul", "yazar", "gelir"]}
    tagged = [[(stem + end, tag)] for tag in stems for stem in stems[tag] for end in ("", "ler", "den")]
    tagged += [
        [("yazarlik", "NOUN")],
        [("yazarlar", "NOUN")],
        [("yazarliklar", "NOUN")],
        [("ormanci", "VERB")],
    ]
    tagged.remove([("yazarler", "VERB")])
    tagger = et.HMMTagger(split_stems=True).fit(tagged)
    assert tagger.stems_.suffixes == {"ler", "den", "lar"}
    assert tagger.predict([["yazarler"]]) == [["VERB"]]
    assert et.HMMTagger().fit(tagged).predict([["yazarler"]]) == [["NOUN"]]


def test_the_gru_kernel_scores_as_torch_does(needs, sample_train, monkeypatch):
    torch = needs("torch")
    from ensemble_tagger.backends.neural import bigru_training
    from ensemble_tagger.engine.batch import Batch

    networks, train = [], bigru_training.train
    monkeypatch.setattr(bigru_training, "train", lambda *given: networks.append(train(*given)) or networks[0])
    tagger = et.BiGRUTagger(hidden=8, epochs=1).fit(sample_train[:40])
    words = sample_train.words[40:50]
    batch = Batch.encode(words)
    tokens, scores = networks[0](tagger.space_.extract(batch), batch.by_sentence(torch.arange(len(batch))), 0)
    expected = scores.softmax(dim=1).detach().cpu().numpy()
    assert np.allclose(np.vstack(tagger.predict_proba(words))[tokens.numpy()], expected, atol=1e-4)


def test_the_gru_reads_labels_far_from_a_word(needs):
    needs("torch")
    draw = random.Random(0)
    labels = [draw.choice("AB") + "-" * draw.randint(3, 4) for _ in range(110)]
    sentences = [[(draw.choice("uvwxyz"), label) for label in row] for row in labels]
    tags = [[row[0]] * len(row) for row in labels]
    tagger = et.BiGRUTagger(hidden=16, dropout=0).fit(sentences[:100], tags[:100])
    assert tagger.score(sentences[100:], tags[100:]) > 0.95


@given(st.integers(0, 50), st.integers(0, 300), st.integers(1, 40))
def test_windows_keep_each_piece_once_with_context(start, length, room):
    found = list(windows(start, start + length, room))
    assert [piece for each in found for piece in range(each.first, each.last)] == [
        *range(start, start + length)
    ]
    for each in found:
        assert start <= each.start <= max(start, each.first - room // 8)
        assert (
            min(start + length, each.last + room // 8) <= each.stop <= min(each.start + room, start + length)
        )


def test_vectors_are_the_models_own_whatever_else_is_in_the_batch(tiny_encoder, needs):
    transformers = needs("transformers")
    pieces = transformers.AutoTokenizer.from_pretrained(tiny_encoder)("the zq", return_tensors="pt")
    _, the, z, q, _ = transformers.AutoModel.from_pretrained(tiny_encoder)(**pieces)[0][0].detach().numpy()
    vectors = open_encoder(str(tiny_encoder), None, 8, "float32").vectors(
        [["a"] * 100, ["the", "zq"], ["b"] * 9]
    )
    assert np.allclose(vectors[100:102], [[*the, *the], [*(z + q) / 2, *q]], atol=1e-2)


@pytest.mark.parametrize("precision", ["auto", "int8", "bfloat16"])
def test_shorter_numbers_keep_the_vectors(tiny_encoder, sample_test, precision, needs):
    if precision == "int8" and not needs("torch").backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("int8 needs an x86 processor")
    exact, short = (
        open_encoder(str(tiny_encoder), None, 8, kind).vectors(sample_test.words)
        for kind in ("float32", precision)
    )
    assert np.abs(exact - short).max() < 0.05
    assert precision == "auto" or (exact != short).any()


def test_bytes_survive_a_unit_far_larger_than_the_rest(needs):
    torch = needs("torch")
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("int8 needs an x86 processor")
    from ensemble_tagger.backends.neural.precision import ByteLinear

    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(768, 64).requires_grad_(False), torch.randn(50, 768)
    inputs[:, 5], inputs[0] = 100, inputs[0] * 1000
    errors = (ByteLinear(layer)(inputs) - layer(inputs))[1:]
    assert errors.std(dim=0).mean() < 0.06 * layer(inputs)[1:].std(dim=0).mean()  # plain rounding gives 0.23


def test_folds_share_one_encoding(tiny_encoder, sample_train, monkeypatch):
    encoded, encode = [], WordEncoder._encode
    monkeypatch.setattr(WordEncoder, "_encode", lambda self, new: encoded.extend(new) or encode(self, new))
    words = [[*sentence, "once"] for sentence in sample_train.words[:40]]
    tags = [[*sentence, "ADV"] for sentence in sample_train.tags[:40]]
    stack = et.make_tagger("accurate").set_params(encoder__model=tiny_encoder).fit(words, tags)
    assert sorted(encoded) == sorted(map(list, set(map(tuple, words))))
    assert [*stack.members_] == [*(name for name, _ in et.make_tagger("default").members), "encoder"]


def test_the_model_file_pins_its_encoder(tiny_encoder, sample_train, tmp_path):
    folder, moved = shutil.copytree(tiny_encoder, tmp_path / "first"), tmp_path / "moved"
    tagger = et.EncoderTagger(model=folder).fit(sample_train[:20])
    tags = tagger.predict(sample_train.words[:3])
    tagger.save(tmp_path / "model.etm")
    assert (tmp_path / "model.etm").stat().st_size < (folder / "model.safetensors").stat().st_size / 4
    folder.rename(moved)
    loaded = et.load(tmp_path / "model.etm")
    with pytest.raises(et.ModelError, match="cannot open the encoder"):
        loaded.predict([["a"]])
    assert loaded.set_params(model=moved).predict(sample_train.words[:3]) == tags
    (moved / "vocab.txt").write_text("[UNK]")
    with pytest.raises(et.ModelError, match="has changed"):
        loaded.predict([["a"]])


def test_an_encoders_own_code_is_never_run(needs, sample_train, tmp_path):
    needs("transformers")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(et.ModelError, match="cannot open the encoder"):
        et.EncoderTagger(model=tmp_path).fit(sample_train[:5])
    assert not (tmp_path / "ran").exists()


def test_a_large_corpus_is_sampled(tiny_encoder, sample_train, monkeypatch):
    sizes, vectors = [], WordEncoder.vectors
    monkeypatch.setattr("ensemble_tagger.backends.neural.regression._MOST_TOKENS", 200)
    monkeypatch.setattr(
        WordEncoder, "vectors", lambda self, words: sizes.append(sum(map(len, words))) or vectors(self, words)
    )
    et.EncoderTagger(model=tiny_encoder).fit(sample_train)
    assert 200 <= sum(sizes) < 250


def test_an_encoders_folder_is_counted_from_the_config(tiny_encoder, root, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path / "tiny")
    sample = json.dumps(str(root / "configs" / "sample" / "test.txt"))
    config = f"data: {{train: {sample}, cv: 2}}\ntagger: {{type: encoder, model: tiny}}\n"
    (tmp_path / "run.yaml").write_text(config + "evaluation: {learning_curve: false}")
    et.run(tmp_path / "run.yaml", tmp_path / "out")
    assert et.load(tmp_path / "out" / "model.etm").model_ == str((tmp_path / "tiny").resolve())


def test_an_incomplete_encoder_is_refused(tiny_encoder, sample_train, tmp_path):
    wordless, deeper = (shutil.copytree(tiny_encoder, tmp_path / name) for name in ("wordless", "deeper"))
    (wordless / "vocab.txt").unlink()
    config = json.loads((deeper / "config.json").read_text())
    (deeper / "config.json").write_text(json.dumps({**config, "num_hidden_layers": 3}))
    for folder, reason in ((wordless, "cannot open the encoder"), (deeper, "lacks weights")):
        with pytest.raises(et.ModelError, match=reason):
            et.EncoderTagger(model=folder).fit(sample_train[:5])
