import json
import math
from itertools import chain, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import ensemble_tagger as et


def flat(sentences):
    return list(chain.from_iterable(sentences))


def words_for(tags):
    return [[f"w{place}" for place in range(len(sentence))] for sentence in tags]


def scored(gold, predicted, **options):
    return et.Evaluation(words_for(gold), gold, predicted, **options)


def with_right(counts, length=4):
    """An evaluation in which each sentence has so many right words."""
    return scored([["A"] * length] * len(counts), [["A"] * n + ["B"] * (length - n) for n in counts])


def assert_equals_sklearn(evaluation, gold, predicted):
    assert evaluation["accuracy"] == pytest.approx(metrics.accuracy_score(gold, predicted))
    rows = evaluation.per_tag.to_records()
    theirs = metrics.precision_recall_fscore_support(
        gold, predicted, labels=[row["tag"] for row in rows], zero_division=0
    )
    for column, values in zip(["precision", "recall", "f1", "tokens"], theirs, strict=True):
        assert [row[column] for row in rows] == pytest.approx(values)
    matrix = metrics.confusion_matrix(gold, predicted, labels=[*evaluation.tags, "abstained"])
    assert (evaluation.confusion_matrix == matrix[:-1]).all()


def test_scores_equal_sklearns_on_real_text(corpora):
    data = et.load_dataset("hu_szeged")
    tagger = et.HMMTagger().fit(data.train)
    evaluation = et.evaluate(tagger, data.test)
    found = tagger.annotate(data.test.words)
    gold, predicted, confidence, unknown = (np.array(flat(each)) for each in (data.test.tags, *found))
    assert_equals_sklearn(evaluation, gold, predicted)
    for name, chosen in [("known_accuracy", ~unknown), ("unknown_accuracy", unknown)]:
        assert evaluation[name] == pytest.approx(metrics.accuracy_score(gold[chosen], predicted[chosen]))
    whole = [[" ".join(tags) for tags in side] for side in (data.test.tags, found.tags)]
    assert evaluation["sentence_accuracy"] == pytest.approx(np.mean(np.equal(*np.array(whole, object))))
    right, claimed = calibration_curve(gold == predicted, confidence, n_bins=10)
    sizes = np.histogram(confidence, 10, (0, 1))[0]
    expected = np.average(abs(right - claimed), weights=sizes[sizes > 0])
    assert evaluation["calibration_error"] == pytest.approx(expected)


TOKENS = st.tuples(st.sampled_from(["A", "B", "C", None]), st.sampled_from(["A", "B", "D", None]))


@given(st.lists(st.lists(TOKENS, max_size=5), max_size=5))
def test_scores_equal_sklearns_with_missing_tags_and_abstentions(sentences):
    sentences = [*sentences, [("A", "A"), ("B", None)]]
    evaluation = scored(*([[token[side] for token in tokens] for tokens in sentences] for side in (0, 1)))
    gold, predicted = zip(*((g, p or "abstained") for g, p in flat(sentences) if g), strict=True)
    assert_equals_sklearn(evaluation, gold, predicted)
    micro = metrics.precision_recall_fscore_support(gold, predicted, labels=evaluation.tags, average="micro")
    assert [evaluation["precision"], evaluation["recall"], evaluation["f_score"]] == pytest.approx(micro[:3])
    json.dumps(evaluation.to_dict(), allow_nan=False)


def test_a_score_with_nothing_to_count_is_none():
    evaluation = scored([["A"], [None]], [["A"], ["A"]], unknown=[[False], [True]])
    assert [evaluation[name] for name in ("sentence_accuracy", "unknown_accuracy")] == [1, None]
    assert evaluation.intervals["unknown_accuracy"] == (None, None)


def test_unusable_input_is_refused():
    with pytest.raises(et.DataError, match="no tagged word"):
        scored([[None]], [["A"]])
    with pytest.raises(et.DataError, match="same sentence lengths"):
        scored([["A", "A"], ["A"]], [["A"], ["A", "A"]])
    with pytest.raises(et.DataError, match="same sentences"):
        et.paired_test(with_right([1, 2]), with_right([1, 2, 3]))


def test_a_paired_test_refuses_other_words():
    first, second = (et.Evaluation([[word]], [["X"]], [["X"]]) for word in "ab")
    with pytest.raises(et.DataError, match="same sentences"):
        et.paired_test(first, second)


def test_intervals_agree_with_scipys_bootstrap():
    right = np.random.default_rng(0).integers(0, 5, 300)
    evaluation = with_right(right)
    theirs = stats.bootstrap([right / 4], np.mean, method="percentile", random_state=0).confidence_interval
    assert evaluation.intervals["accuracy"] == pytest.approx(theirs, abs=0.006)
    row = evaluation.per_tag.to_records()[0]
    assert [row["f1 low"], row["f1 high"]] == pytest.approx([2 * r / (1 + r) for r in theirs], abs=0.006)


def test_the_paired_test_agrees_with_every_possible_swap():
    first, second = np.array([4, 4, 3, 4, 2, 4, 3, 4, 1]), np.array([3, 2, 3, 1, 3, 3, 1, 4, 2])
    gaps = np.array(list(product([1, -1], repeat=9))) @ (first - second)
    result = et.paired_test(with_right(first), with_right(second))
    assert result.difference == pytest.approx(7 / 36)
    assert result.p_value == pytest.approx(np.mean(abs(gaps) >= 7), abs=0.015)
    assert result.low < result.difference < result.high
    assert et.paired_test(with_right(first), with_right(first)) == (0, 0, 0, 1)


def test_commonest_errors_come_with_their_context():
    words = [["They", "can", "fish"], ["We", "fish", "here"]]
    evaluation = et.Evaluation(
        words, [["P", None, "V"], ["P", "V", "R"]], [["P", "X", "N"], ["P", "N", None]]
    )
    first, second = evaluation.commonest_errors()
    assert (first.gold, first.predicted, first.count) == ("V", "N", 2)
    assert first.examples == [("They can", "fish", ""), ("We", "fish", "here")]
    assert (second.gold, second.predicted) == ("R", "(none)")


def test_an_evaluation_displays_and_converts():
    evaluation = scored([["<b>", "A"]], [["<b>", "B"]])
    assert evaluation.to_records()[0] == {"score": "accuracy", "value": 0.5, "low": 0.5, "high": 0.5}
    assert "50.00" in repr(evaluation)
    assert "&lt;b&gt;" in evaluation._repr_html_()


def test_intervals_and_tests_keep_their_size_when_sentences_are_grouped():
    size = 30_000
    draws = np.random.default_rng(0).random((2, size))
    gold = [["A"]] * size
    first, second = (scored(gold, [["A" if draw < 0.8 else "B"] for draw in row]) for row in draws)
    error = (0.8 * 0.2 / size) ** 0.5
    low, high = first.intervals["accuracy"]
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.1)
    found = et.paired_test(first, second)
    expected = math.erfc(abs(found.difference) / (2 * error))
    assert found.p_value == pytest.approx(expected, abs=0.04)
