"""Accuracy and training time of every tagger and peer on the test splits of the 12-corpus suite."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

import ensemble_tagger as et
from benchmarks.common import CACHE, SUITE, print_table, verdict
from benchmarks.peers import PEERS
from benchmarks.vectors import keep_vectors
from ensemble_tagger.ensemble.presets import DEFAULT

OURS: dict[str, Any] = {
    **{
        name: name
        for name in ["ngram", "tree", "rules", "brill", "hmm", "maxent", "crf", "svm", "mlp", "hybrid"]
    },
    "crf, adagrad": {"type": "crf", "algorithm": "adagrad"},  # the hybrid's own trainer
    "voting": {"type": "voting", "members": DEFAULT["members"]},
    "soft voting": {"type": "voting", "members": DEFAULT["members"], "voting": "soft"},
    "fast": "fast",
    "default": "default",
}
NEURAL = {name: name for name in ["balanced", "bigru", "encoder", "accurate"]}
WITH_KEPT_VECTORS = {"encoder", "accurate"}  # their vectors stay on disk, so their training is not timed

# Published for UDPipe 2 (multilingual BERT; UD 2.17 models, gold tokens, UPOS).
UDPIPE_2 = {"te_mtg": 94.17, "ta_ttb": 88.94, "mr_ufal": 88.59, "hu_szeged": 96.83, "vi_vtb": 89.92}

# These two take half an hour to train on the suite, so only --slow-peers measures them again.
RECORDED = {
    "spaCy": [87.52, 68.14, 73.03, 83.69, 78.73, 79.85, 89.52, 91.45, 85.65, 87.05, 92.53, 89.60],
    "UDPipe": [90.57, 74.40, 78.26, 88.79, 82.65, 85.19, 92.05, 92.42, 87.68, 91.43, 93.11, 90.87],
}

BEST = "best peer"
MUST_BEAT = [
    ("default", BEST), ("hmm", "NLTK TnT"), ("brill", "NLTK Brill"), ("crf", "CRFsuite, n-grams"),
    ("fast", "CRFsuite, n-grams"), ("hybrid", "hmm"), ("hybrid", "crf, adagrad"), ("tree", "ngram"),
]  # fmt: skip

Results = dict[str, dict[str, dict[str, Any]]]
Scores = dict[str, Any]


def measure(name: str, corpus: str) -> dict[str, Any]:
    data = et.load_dataset(corpus)
    gold = np.array(list(chain.from_iterable(data.test.tags)), object)
    tagged = np.not_equal(gold, None)

    def right(tags: list[list[str]]) -> Any:
        return (np.array(list(chain.from_iterable(tags)), object) == gold)[tagged]

    start = time.process_time()
    if name in PEERS:  # peers take no untagged words
        sentences = [
            [pair for pair in zip(*sentence, strict=True) if pair[1]]
            for sentence in zip(data.train.words, data.train.tags, strict=True)
        ]
        predict = PEERS[name](
            *([[pair[side] for pair in sentence] for sentence in sentences if sentence] for side in (0, 1))
        )
        return {
            "seconds": time.process_time() - start,
            "accuracy": 100 * right(predict(data.test.words)).mean(),
        }
    tagger = et.make_tagger({**OURS, **NEURAL}.get(name, name)).fit(data.train.words, data.train.tags)
    seconds = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        tagger.save(Path(folder, "model.etm"))
        megabytes = Path(folder, "model.etm").stat().st_size / 1e6
    found = tagger.annotate(data.test.words)
    correct, confidence = right(found.tags), np.array(list(chain.from_iterable(found.confidences)))[tagged]
    bins = np.minimum(confidence * 10, 9).astype(int)
    return {
        "seconds": seconds,
        "accuracy": 100 * correct.mean(),
        "megabytes": megabytes,
        "tokens": len(correct),
        "calibration": np.abs(np.bincount(bins, confidence - correct)).sum() / len(correct),
        "members": {
            key: 100 * member.score(data.test) for key, member in getattr(tagger, "members_", {}).items()
        },
    }


def result(name: str, corpus: str, reuse: bool) -> dict[str, Any]:
    path = CACHE / "accuracy" / f"{name}-{corpus}.json"
    if not (reuse and path.exists()):
        print(f"{name} on {corpus}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(name, corpus)))
    return json.loads(path.read_text())


def scores(results: Results) -> Scores:
    """Each tagger's accuracy on each corpus, with a row for the best peer of each."""
    table = {name: [row[corpus]["accuracy"] for corpus in SUITE] for name, row in results.items()}
    if peers := [table[name] for name in table if name in PEERS]:
        table[BEST] = np.max(peers, axis=0)
    return {name: np.array(row) for name, row in table.items()}


def fewer_errors(table: Scores, name: str) -> float:
    return 100 * np.mean(1 - (100 - table[name]) / (100 - table[BEST])) if BEST in table else np.nan


def targets(results: Results, table: Scores) -> Iterator[tuple[str, float, bool]]:
    for ours, other in MUST_BEAT:
        if ours in table and other in table:
            lead = table[ours].mean() - table[other].mean()
            yield f"{ours} has a higher mean than {other}", lead, lead > 0
    for name, least in (("default", 12), ("balanced", 20), ("accurate", 35)):
        if name in table and BEST in table:
            saved = fewer_errors(table, name)
            yield f"{name} makes {least}% fewer errors than the best peer", saved, saved >= least
    if "default" in table and BEST in table:
        rows = list(results["default"].values())
        large = [row["tokens"] > 5000 for row in rows]
        for rival, theirs in (
            ("peer", table[BEST]),
            ("member", [max(row["members"].values()) for row in rows]),
        ):
            lead = (table["default"] - theirs)[large].min()
            yield f"default is never below the best {rival} on over 5,000 test tokens", lead, lead >= 0
        error = mean(row["calibration"] for row in rows)
        yield "default has an expected calibration error (10 bins) of at most 0.02", error, error <= 0.02
    if "balanced" in table and "default" in table:
        lead = (table["balanced"] - table["default"]).min()
        yield "balanced is never more than 0.2 below default", lead, lead >= -0.2
        ours, theirs = (
            sum(row["seconds"] for row in results[name].values()) for name in ("balanced", "default")
        )
        yield "balanced trains in at most 3 times default's time", ours / theirs, ours <= 3 * theirs
        largest = max(row["megabytes"] for row in results["balanced"].values())
        yield "balanced saves in under 30 MB", largest, largest < 30
    for corpus, published in UDPIPE_2.items() if "accurate" in table else ():
        lead = results["accurate"][corpus]["accuracy"] - published
        yield f"accurate beats UDPipe 2's published {published} on {corpus}", lead, lead > 0


def report(results: Results) -> None:
    table, rows = scores(results), []
    for name, accuracy in table.items():
        seconds = [each["seconds"] for each in results.get(name, {}).values() if "seconds" in each]
        rows.append(
            [
                name if name in (*PEERS, BEST) else f"`{name}`",
                *(f"{value:.2f}" for value in (*accuracy, accuracy.mean())),
                f"{fewer_errors(table, name):+.1f}%",
                f"{mean(seconds):.1f}" if seconds and name not in WITH_KEPT_VECTORS else "",
            ]
        )
    print_table(["tagger", *SUITE, "mean", "fewer errors", "training (CPU s)"], rows)
    print_table(
        ["target", "measured", ""],
        ([text, f"{value:.3f}", verdict(met)] for text, value, met in targets(results, table)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="only the presets that need no torch, and the peers"
    )
    parser.add_argument("--taggers", nargs="+", help="only these taggers and peers")
    parser.add_argument("--slow-peers", action="store_true", help="train spaCy and UDPipe too")
    parser.add_argument("--cached", action="store_true", help="reuse our earlier results, as for the peers")
    options = parser.parse_args()
    names = options.taggers or [*PEERS, *(["fast", "default"] if options.quick else [*OURS, *NEURAL])]
    if WITH_KEPT_VECTORS.intersection(names):
        keep_vectors()

    def row(name: str) -> dict[str, dict[str, Any]]:
        if name in RECORDED and not options.slow_peers:
            return {
                corpus: {"accuracy": figure} for corpus, figure in zip(SUITE, RECORDED[name], strict=True)
            }
        return {corpus: result(name, corpus, options.cached or name in PEERS) for corpus in SUITE}

    report({name: row(name) for name in names})


if __name__ == "__main__":
    main()
