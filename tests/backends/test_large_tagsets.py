"""With a large tagset, taggers score only each word's plausible tags, and behave as with a small one."""

import numpy as np
import pytest

import ensemble_tagger as et

CASES, KINDS = [f"{first}{second}" for first in "aeiou" for second in "klmnpr"], ["N", "V", "A"]
MARKERS = dict(zip(KINDS, ["the", "to", "very"], strict=True))
QUICK = {"algorithm": "adagrad", "epochs": 4}
SPECS = {
    **{name: {"type": name, **QUICK} for name in ("crf", "maxent", "svm", "mlp")},
    "stacking": {"type": "stacking", "folds": 2, "members": ["rules", "hmm", {"type": "mlp", **QUICK}]},
}


def invented(sentences, seed):
    """93 tags. A new stem's ending gives its case, and the word before it gives its kind."""
    random, words, tags = np.random.default_rng(seed), [], []
    for _ in range(sentences):
        phrases = [(random.choice(KINDS), random.choice(CASES)) for _ in range(3)]
        stems = ["".join(random.choice(list("bcdfgh"), 4)) for _ in phrases]
        words.append(
            [
                w
                for stem, (kind, case) in zip(stems, phrases, strict=True)
                for w in (MARKERS[kind], stem + case)
            ]
        )
        tags.append([tag for kind, case in phrases for tag in (f"before-{kind}", f"{kind}-{case}")])
    return words, tags


TRAIN, TEST = invented(500, 0), invented(50, 1)


@pytest.fixture(scope="module", params=SPECS)
def tagger(request):
    fitted = et.make_tagger(SPECS[request.param]).fit(*TRAIN)
    assert fitted.shortlists_
    return fitted


def test_new_words_get_their_tags_and_every_tag_a_probability(tagger):
    assert tagger.score(*TEST) > 0.95
    rows = np.concatenate(tagger.predict_proba(TEST[0]))
    np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-4)
    assert rows.shape[1] == 93
    likeliest = np.array(tagger.classes_)[rows.argmax(axis=1)]
    assert (likeliest == np.concatenate(tagger.predict(TEST[0]))).mean() > 0.98
    assert tagger.predict([[], ["the"]]) == [[], ["before-N"]]


def test_a_caller_may_give_a_word_a_tag_that_is_not_on_its_shortlist(tagger):
    words = ["the", "bbbbak", "the", "bbbbak"]
    found = tagger.annotate([words], known=[[None, None, "before-V", None]])
    assert found.tags == [["before-N", "N-ak", "before-V", found.tags[0][3]]]
    assert found.confidences[0][2] == pytest.approx(1)
    assert tagger.predict([words], lexicon={"bbbbak": ["N-ur", "before-A"]})[0][1] in ("N-ur", "before-A")


def test_it_answers_the_same_after_saving(tagger, tmp_path):
    tagger.save(tmp_path / "model.etm")
    assert et.load(tmp_path / "model.etm").annotate(TEST[0]) == tagger.annotate(TEST[0])


def test_a_member_that_looks_beyond_the_shortlists_is_weighed_in_full():
    stack = et.make_tagger({"type": "stacking", "folds": 2, "members": ["hmm", "ngram"]}).fit(*TRAIN)
    assert not stack.shortlists_
    assert stack.score(*TEST) > 0.95


def test_a_column_that_gives_the_tag_away_is_not_held_to_the_shortlists():
    def with_hints(tags):
        return [[("word", tag.lower()) for tag in row] for row in tags]

    tagger = et.make_tagger(SPECS["crf"]).fit(with_hints(TRAIN[1]), TRAIN[1])
    assert tagger.score(with_hints(TEST[1]), TEST[1]) > 0.95
