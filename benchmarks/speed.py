"""Tagging and training speed, as ratios against peers in the same run. Run it on a quiet machine."""

import json
import statistics
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ensemble_tagger as et
from benchmarks.common import SPEED_SUITE, median_seconds, print_table, seconds, verdict
from benchmarks.peers import PEERS, Predict, Sentences

OURS = ["default", "fast", "crf", "maxent", "svm", "hmm", "brill"]
RIVALS = ["rustling", "CRFsuite", "NLTK TnT", "NLTK Brill"]
PLUGINS = {"te_mtg": "te", "pa_puntb": "pa", "as_aspos": "as"}
ONE_BY_ONE = ", one sentence a call"

TARGETS = [
    ("default", "rustling", 2), ("default", "CRFsuite", 8), ("fast", "rustling", 4), ("crf", "rustling", 2),
    ("crf", "CRFsuite", 10), ("maxent", "CRFsuite", 10), ("svm", "CRFsuite", 10), ("hmm", "NLTK TnT", 10),
    ("brill", "NLTK Brill", 5), ("default" + ONE_BY_ONE, "CRFsuite" + ONE_BY_ONE, 1),
]  # fmt: skip


def unseen_text(corpus: str) -> Sentences:
    data = et.load_dataset(corpus)
    return data.test.words + (data.dev.words if data.dev else [])


def reloading(spec: str, corpus: str, folder: str, language: str | None = None) -> Callable[[], Predict]:
    """Train and warm the kernels up; then each call gives a freshly loaded model."""
    train, path = et.load_dataset(corpus).train, Path(folder, f"{spec}-{language}.etm")
    et.make_tagger(spec, language=language).fit(train).save(path)
    et.load(path).predict(train.words)
    return lambda: et.load(path).predict


def rates(taggers: dict[str, Callable[[], Predict]], text: Sentences) -> dict[str, float]:
    """Tokens a second: the median of five passes, taken in turn, each over new strings with no hash yet."""
    tokens, packed = sum(map(len, text)), json.dumps(text)
    passes = [{name: seconds(get(), json.loads(packed)) for name, get in taggers.items()} for _ in range(5)]
    return {name: tokens / statistics.median(each[name] for each in passes) for name in taggers}


def one_by_one(get: Callable[[], Predict]) -> Predict:
    predict = get()
    return lambda sentences: [predict([sentence])[0] for sentence in sentences]


def tagging_rates(corpus: str) -> dict[str, float]:
    train = et.load_dataset(corpus).train
    with tempfile.TemporaryDirectory() as folder:
        taggers = {name: reloading(name, corpus, folder) for name in OURS}
        for name in RIVALS:
            taggers[name] = partial(lambda predict: predict, PEERS[name](train.words, train.tags))
        for name in ("default", "CRFsuite"):
            taggers[name + ONE_BY_ONE] = partial(one_by_one, taggers[name])
        return rates(taggers, unseen_text(corpus))


def report_tagging() -> None:
    measured = [tagging_rates(corpus) for corpus in SPEED_SUITE]
    print_table(
        ["tokens a second", *SPEED_SUITE],
        ([name, *(f"{round(each[name], -3):,.0f}" for each in measured)] for name in measured[0]),
    )
    rows = []
    for ours, peer, target in TARGETS:
        ratio = statistics.geometric_mean(each[ours] / each[peer] for each in measured)
        rows.append([ours, peer, f"{ratio:.1f}x", f"{target}x: {verdict(ratio >= target)}"])
    print_table(["tagger", "peer", "speed", "target"], rows)


def report_plugins() -> None:
    rows = []
    for corpus, code in PLUGINS.items():
        with tempfile.TemporaryDirectory() as folder:
            taggers = {
                str(language): reloading("default", corpus, folder, language) for language in (None, code)
            }
            measured = rates(taggers, unseen_text(corpus))
        share = measured[code] / measured["None"]
        rows.append([corpus, f"{share:.0%}", f"70%: {verdict(share >= 0.7)}"])
    print_table(["corpus", "speed of `default` with its plugin", "target"], rows)


def report_training() -> None:
    train = et.load_dataset("hu_szeged").train
    peer = median_seconds(partial(PEERS["CRFsuite"], train.words, train.tags), 3)
    rows = []
    for name, most in (("default", 6), ("fast", 0.5)):
        ours = median_seconds(partial(et.make_tagger(name).fit, train), 3)
        rows.append(
            [name, f"{ours:.1f}", f"{ours / peer:.2f}x", f"at most {most}x: {verdict(ours <= most * peer)}"]
        )
    print_table(["training on hu_szeged", "seconds", "against CRFsuite", "target"], rows)


def main() -> None:
    warnings.simplefilter("ignore", et.DataWarning)  # the corpora's known flaws
    report_tagging()
    report_plugins()
    report_training()


if __name__ == "__main__":
    main()
