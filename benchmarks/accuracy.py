"""Accuracy and training time of every tagger and peer on the test splits of the 12-corpus suite."""

import argparse
import json
import sys
import time
from itertools import chain
from statistics import mean
from typing import Any

import numpy as np

import ensemble_tagger as et
from benchmarks.common import CACHE, SUITE, print_table, verdict
from benchmarks.peers import PEERS, QUICK_PEERS
from ensemble_tagger.ensemble.presets import DEFAULT

OURS: dict[str, Any] = {
    **{
        name: name
        for name in ["ngram", "tree", "rules", "brill", "hmm", "maxent", "crf", "svm", "mlp", "hybrid"]
    },
    "voting": {"type": "voting", "members": DEFAULT["members"]},
    "soft voting": {"type": "voting", "members": DEFAULT["members"], "voting": "soft"},
    "fast": "fast",
    "default": "default",
}
NEURAL = {name: name for name in ["bigru", "encoder", "accurate"]}

# Published for UDPipe 2 (multilingual BERT; UD 2.17 models, gold tokens, UPOS).
UDPIPE_2 = {"te_mtg": 94.17, "ta_ttb": 88.94, "mr_ufal": 88.59, "hu_szeged": 96.83, "vi_vtb": 89.92}

Results = dict[str, dict[str, dict[str, Any]]]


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
    found = tagger.annotate(data.test.words)
    correct, confidence = right(found.tags), np.array(list(chain.from_iterable(found.confidences)))[tagged]
    bins = np.minimum(confidence * 10, 9).astype(int)
    return {
        "seconds": seconds,
        "accuracy": 100 * correct.mean(),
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


def report(results: Results) -> None:
    accuracy = {name: {corpus: row[corpus]["accuracy"] for corpus in SUITE} for name, row in results.items()}
    peers = [name for name in results if name in PEERS]
    if peers:
        accuracy["best peer"] = {corpus: max(accuracy[peer][corpus] for peer in peers) for corpus in SUITE}
    average = {name: mean(row.values()) for name, row in accuracy.items()}
    best = accuracy.get("best peer")
    fewer = {
        name: 100 * mean(1 - (100 - row[corpus]) / (100 - best[corpus]) for corpus in SUITE)
        if best
        else np.nan
        for name, row in accuracy.items()
    }
    print_table(
        ["tagger", *SUITE, "mean", "fewer errors", "training (CPU s)"],
        (
            [
                f"`{name}`" if name not in (*PEERS, "best peer") else name,
                *(f"{value:.2f}" for value in (*row.values(), average[name])),
                f"{fewer[name]:+.1f}%",
                f"{mean(each['seconds'] for each in results[name].values()):.1f}" if name in results else "",
            ]
            for name, row in accuracy.items()
        ),
    )
    checks = [
        (f"mean of `{ours}` less that of {other}, above 0", average[ours] - average[other], average[ours] > average[other])
        for ours, other in [
            ("default", "best peer"), ("hmm", "NLTK TnT"), ("brill", "NLTK Brill"), ("crf", "CRFsuite"),
            ("fast", "CRFsuite"), ("hybrid", "hmm"), ("hybrid", "crf"), ("tree", "ngram"),
        ]
        if {ours, other} <= average.keys()
    ]  # fmt: skip
    for name, target in (("default", 12), ("accurate", 35)):
        if name in results and best:
            checks.append(
                (
                    f"`{name}`: % fewer errors than the best peer, at least {target}",
                    fewer[name],
                    fewer[name] >= target,
                )
            )
    if "default" in results and best:
        large = {corpus: row for corpus, row in results["default"].items() if row["tokens"] > 5000}
        over_peer = min(row["accuracy"] - best[corpus] for corpus, row in large.items())
        over_member = min(row["accuracy"] - max(row["members"].values()) for row in large.values())
        error = mean(row["calibration"] for row in results["default"].values())
        checks += [
            (
                "`default`: least lead over the best peer, on over 5,000 test tokens",
                over_peer,
                over_peer >= 0,
            ),
            ("`default`: least lead over its best member, on the same", over_member, over_member >= 0),
            ("`default`: expected calibration error (10 bins), at most 0.02", error, error <= 0.02),
        ]
    for corpus, published in UDPIPE_2.items() if "accurate" in results else ():
        lead = accuracy["accurate"][corpus] - published
        checks.append((f"`accurate`: lead over UDPipe 2's published {published} on {corpus}", lead, lead > 0))
    print_table(
        ["target", "measured", ""], ([text, f"{value:.3f}", verdict(met)] for text, value, met in checks)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="leave out the slow peers and the neural taggers"
    )
    parser.add_argument("--taggers", nargs="+", help="only these taggers and peers")
    parser.add_argument(
        "--cached", action="store_true", help="reuse our own earlier results, as for the peers"
    )
    options = parser.parse_args()
    names = options.taggers or ([*QUICK_PEERS, *OURS] if options.quick else [*PEERS, *OURS, *NEURAL])
    report(
        {
            name: {corpus: result(name, corpus, options.cached or name in PEERS) for corpus in SUITE}
            for name in names
        }
    )


if __name__ == "__main__":
    main()
