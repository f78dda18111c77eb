"""What the report says in words: who leads, and what each score means."""

from ensemble_tagger.analysis.comparison import Comparison
from ensemble_tagger.analysis.scores import Scores, paired_test

_SIGNIFICANT = 0.05
_ON_OUR_TAGS = "_on_predicted_tags"
_NAMES = {
    "f1": "F1",
    "f_score": "F",
    "uas": "UAS",
    "las": "LAS",
    "calibration_error": "calibration error (ECE)",
}
_MEANINGS = {
    "accuracy": "Words given the right answer.",
    "whole_bundle_accuracy": "Words with every feature right, also those that are the treebank's own.",
    "tag_accuracy": "Words given the right tag.",
    "known_accuracy": "The same, for words seen in training.",
    "unknown_accuracy": "The same, for words never seen in training.",
    "sentence_accuracy": "Sentences with no mistake at all.",
    "precision": "Of the answers given, those that are right.",
    "recall": "Of the right answers, those that were given.",
    "f1": "Precision and recall in one figure. A span is right only if its type and both its ends are.",
    "f_score": "Precision and recall in one figure.",
    "uas": "Words attached to the right head.",
    "las": "Words with the right head and relation.",
    "calibration_error": (
        "How far confidence is from accuracy. At 0, answers given with 80% confidence are right 80% of the "
        "time. Lower is better."
    ),
}


def score_name(score: str) -> str:
    plain = score.removesuffix(_ON_OUR_TAGS)
    return _NAMES.get(plain, plain.replace("_", " ")) + ", our tags" * (plain != score)


def score_meaning(score: str) -> str:
    if score.endswith(_ON_OUR_TAGS):
        return "With the model's own tags in place of the corpus's."
    return _MEANINGS.get(score, "")


def leaders(comparison: Comparison) -> list[str]:
    """The taggers or members with the highest score."""
    best = max(scores.score for _, scores in comparison.rows())
    return [name for name, scores in comparison.rows() if scores.score == best]


def verdict(comparison: Comparison, layer: str = "") -> str:
    """One sentence on who leads the next best, and the main tagger, and whether chance could explain it."""
    rows, first = dict(comparison.rows()), leaders(comparison)
    main, best = next(iter(rows)), rows[first[0]]
    score = f"{100 * best.score:.2f}% {score_name(best.main)}" + (layer and f" on {layer}")
    if len(rows) == 1:
        return f"{_quoted(main)} scores {score}; no other tagger was compared with it."
    behind = sorted(rows.keys() - first, key=lambda name: (-rows[name].score, name))
    rivals = [name for name in behind if name in (behind[0], main)]
    gaps = ", and ".join(_gap(best, rows[name], name) for name in rivals)
    who = " and ".join(map(_quoted, first)) + (" leads with" if len(first) == 1 else " tie at")
    return f"{who} {score}{gaps and ', '}{gaps}."


def _gap(best: Scores, other: Scores, name: str) -> str:
    test = paired_test(best, other)
    judged = "significant" if test.p_value < _SIGNIFICANT else "not significant"
    chance = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    return f"{100 * test.difference:.2f} points ahead of {_quoted(name)} ({judged}, {chance})"


def _quoted(name: str) -> str:
    return f"“{name}”"
