"""Tagging and training speed, as ratios against peers in the same run. Run it on a quiet machine."""

import argparse
import json
import multiprocessing
import os
import statistics
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import ensemble_tagger as et
from benchmarks.common import SPEED_SUITE, median_seconds, print_table, seconds, verdict
from benchmarks.peers import PEERS, Predict, Sentences

CORPORA = [*SPEED_SUITE, "vi_vtb", "swa_masakha", "yor_masakha"]  # all with 10,000 words of unseen text
PRESETS = ["default", "fast"]
BACKENDS = ["crf", "maxent", "svm", "hmm", "brill"]
SLOW_RIVALS = ["CRFsuite", "NLTK TnT", "NLTK Brill"]
PLUGINS = {"te_mtg": "te", "pa_puntb": "pa", "as_aspos": "as"}
PLUGIN_SHARE = 0.8
ONE_BY_ONE, ONE_CORE = ", one sentence a call", ", one core"

TARGETS = [
    ("default", "rustling", 3), ("default" + ONE_CORE, "rustling" + ONE_CORE, 2),
    ("default" + ONE_CORE, "rustling", 2), ("default", "CRFsuite", 8), ("fast", "rustling", 5),
    ("crf", "rustling", 2), ("crf", "CRFsuite", 10), ("maxent", "CRFsuite", 10), ("svm", "CRFsuite", 10),
    ("hmm", "NLTK TnT", 10), ("brill", "NLTK Brill", 5), ("default" + ONE_BY_ONE, "CRFsuite" + ONE_BY_ONE, 1),
]  # fmt: skip


def unseen_text(corpus: str) -> Sentences:
    data = et.load_dataset(corpus)
    return data.test.words + (data.dev.words if data.dev else [])


def saved(spec: str, corpus: str, folder: str, language: str | None = None) -> Path:
    path = Path(folder, f"{spec}-{language}.etm")
    et.make_tagger(spec, language=language).fit(et.load_dataset(corpus).train).save(path)
    return path


def reloading(path: Path, corpus: str, n_jobs: int = -1) -> Callable[[], Predict]:
    """Warm the kernels up; then each call gives a freshly loaded model."""
    et.load(path).predict(et.load_dataset(corpus).train.words)
    return lambda: et.load(path).set_params(n_jobs=n_jobs).predict


def rival(name: str, corpus: str) -> Callable[[], Predict]:
    train = et.load_dataset(corpus).train
    predict = PEERS[name](train.words, train.tags)
    return lambda: predict


def rates(taggers: dict[str, Callable[[], Predict]], text: Sentences) -> dict[str, float]:
    """Tokens a second: the median of five passes, taken in turn, each over new strings with no hash yet."""
    tokens, packed = sum(map(len, text)), json.dumps(text)
    passes = [{name: seconds(get(), json.loads(packed)) for name, get in taggers.items()} for _ in range(5)]
    return {name: tokens / statistics.median(each[name] for each in passes) for name in taggers}


def one_by_one(get: Callable[[], Predict]) -> Predict:
    predict = get()
    return lambda sentences: [predict([sentence])[0] for sentence in sentences]


def one_core_rates(corpus: str, models: dict[str, Path]) -> dict[str, float]:
    """To be run in a new process: rustling reads its number of threads once."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore", et.DataWarning)
    taggers = {name: reloading(models[name], corpus, n_jobs=1) for name in PRESETS}
    measured = rates(taggers | {"rustling": rival("rustling", corpus)}, unseen_text(corpus))
    return {name + ONE_CORE: rate for name, rate in measured.items()}


def tagging_rates(corpus: str, quick: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        models = {name: saved(name, corpus, folder) for name in PRESETS + ([] if quick else BACKENDS)}
        taggers = {name: reloading(path, corpus) for name, path in models.items()}
        taggers |= {name: rival(name, corpus) for name in ["rustling", *([] if quick else SLOW_RIVALS)]}
        for name in [] if quick else ["default", "CRFsuite"]:
            taggers[name + ONE_BY_ONE] = partial(one_by_one, taggers[name])
        measured = rates(taggers, unseen_text(corpus))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return measured | process.submit(one_core_rates, corpus, models).result()


def report_tagging(corpora: list[str], quick: bool) -> None:
    measured = [tagging_rates(corpus, quick) for corpus in corpora]
    print_table(
        ["tokens a second", *corpora],
        ([name, *(f"{round(each[name], -3):,.0f}" for each in measured)] for name in measured[0]),
    )
    rows = []
    for ours, peer, target in TARGETS:
        if ours in measured[0] and peer in measured[0]:
            ratio = statistics.geometric_mean(each[ours] / each[peer] for each in measured)
            rows.append([ours, peer, f"{ratio:.1f}x", f"{target}x: {verdict(ratio >= target)}"])
    print_table(["tagger", "peer", "speed", "target"], rows)


def report_plugins() -> None:
    rows = []
    for corpus, code in PLUGINS.items():
        with tempfile.TemporaryDirectory() as folder:
            taggers = {
                str(language): reloading(saved("default", corpus, folder, language), corpus)
                for language in (None, code)
            }
            measured = rates(taggers, unseen_text(corpus))
        share = measured[code] / measured["None"]
        rows.append([corpus, f"{share:.0%}", f"{PLUGIN_SHARE:.0%}: {verdict(share >= PLUGIN_SHARE)}"])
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only tagging, by the presets and rustling")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    options = parser.parse_args()
    warnings.simplefilter("ignore", et.DataWarning)  # the corpora's known flaws
    report_tagging(options.corpora, options.quick)
    report_plugins()
    if not options.quick:
        report_training()


if __name__ == "__main__":
    main()
