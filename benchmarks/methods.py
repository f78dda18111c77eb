"""What the backends of docs/more-backends.md gain, on the test splits."""

import time
from collections import defaultdict
from itertools import chain
from statistics import mean
from typing import Any

import ensemble_tagger as et
from benchmarks.common import SUITE, print_checks, print_table, run_parts
from benchmarks.vectors import keep_vectors

SUPERVISED = {
    "`ngram`": "ngram",
    "`tree`": "tree",
    "`hmm`, `split_stems: true`": {"type": "hmm", "split_stems": True},
    "`hmm`": "hmm",
    "`crf`": "crf",
    "`crf`, `algorithm: adagrad`": {"type": "crf", "algorithm": "adagrad"},
    "`hybrid`, `guide_weight: 0`": {"type": "hybrid", "guide_weight": 0},
    "`hybrid`": "hybrid",
}
FEW_SENTENCES = 50
TEACHING_SENTENCES = 300


def accuracy(spec: Any, train: et.Corpus, test: et.Corpus, **more: Any) -> float:
    return 100 * et.make_tagger(spec).fit(train.words, train.tags, **more).score(test)


def speed() -> None:
    """Runs first, while no vectors are remembered. CPU time is what one core would take."""
    data = et.load_dataset("hu_szeged")
    start = time.process_time()
    tagger = et.make_tagger("accurate").fit(data.train)
    trained = time.process_time()
    tagger.predict(data.test.words[:100])
    rate = sum(map(len, data.test.words[:100])) / (time.process_time() - trained)
    print_checks(
        (
            "`accurate`: CPU seconds to train on hu_szeged, at most 300",
            trained - start,
            trained - start <= 300,
        )
    )
    print(f"\n`accurate` tags {rate:.0f} words a CPU second")


def supervised() -> None:
    sets = [et.load_dataset(name) for name in SUITE]
    means = {
        label: mean(accuracy(spec, data.train, data.test) for data in sets)
        for label, spec in SUPERVISED.items()
    }
    print_table(["tagger", "mean accuracy"], ([label, f"{value:.2f}"] for label, value in means.items()))
    pairs = [
        ("`hybrid`", "`hmm`"), ("`hybrid`", "`crf`, `algorithm: adagrad`"), ("`tree`", "`ngram`"),
        ("`hmm`, `split_stems: true`", "`ngram`"),
    ]  # fmt: skip
    print_checks(
        *(
            (f"{one} less {other}, above 0", means[one] - means[other], means[one] > means[other])
            for one, other in pairs
        )
    )


def baum_welch() -> None:
    """The lexicon lists the tags that each word has in train, and the raw text is train without its tags."""
    rows = {}
    for name in SUITE:
        data = et.load_dataset(name)
        cut = len(data.train) if data.dev else len(data.train) * 9 // 10
        train, dev = data.train[:cut], data.dev or data.train[cut:]
        lexicon = defaultdict(set)
        for word, tag in zip(chain(*train.words), chain(*train.tags), strict=True):
            lexicon[word] |= {tag} - {None}
        listed = {"type": "baum_welch", "lexicon": {word: sorted(tags) for word, tags in lexicon.items()}}
        few, rest = train[:FEW_SENTENCES], train.words[FEW_SENTENCES:]
        rows[name] = [
            accuracy({**listed, "iterations": 0}, train[:0], data.test),
            accuracy(listed, train[:0], data.test, raw=train.words),
            accuracy(listed, train[:0], data.test, raw=train.words, dev=dev),
            accuracy("hmm", few, data.test),
            accuracy("baum_welch", few, data.test, raw=rest, dev=dev),
        ]
    gains = [stopped - start for start, _, stopped, _, _ in rows.values()]
    rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        ["corpus", "lexicon", "+ raw", "+ raw, dev", f"{FEW_SENTENCES} sentences", "+ raw, dev"],
        ([name, *(f"{value:.2f}" for value in row)] for name, row in rows.items()),
    )
    print_checks(
        ("Baum-Welch from a lexicon, with dev: greatest gain, at least 3", max(gains), max(gains) >= 3),
        ("the same: least gain, at least 0", min(gains), min(gains) >= 0),
    )


def self_training() -> None:
    keep_vectors()
    data = et.load_dataset("tr_imst")
    tagged, raw = data.train[:TEACHING_SENTENCES], data.train.words[TEACHING_SENTENCES:]
    alone = {name: accuracy(name, tagged, data.test) for name in ("fast", "default", "accurate")}
    rows = [[f"`{name}` alone", f"{value:.2f}", ""] for name, value in alone.items()]
    for teacher, student in (("default", None), ("default", "fast"), ("accurate", "fast")):
        spec = {"type": "self_training", "teacher": teacher, "student": student}
        taught = accuracy(spec, tagged, data.test, raw=raw)
        fewer = 100 * (1 - (100 - taught) / (100 - alone[student or teacher]))
        rows.append([f"`{student or teacher}` taught by `{teacher}`", f"{taught:.2f}", f"{fewer:.1f}%"])
    print_table(["tagger", "accuracy", "fewer errors than alone"], rows)
    print_checks(("a `fast` student of `accurate`: % fewer errors, at least 20", fewer, fewer >= 20))


if __name__ == "__main__":
    run_parts(__doc__, speed, supervised, baum_welch, self_training)
