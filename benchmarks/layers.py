"""Every layer of five treebanks beside UDPipe 1: accuracy on gold words, and speed on a quiet machine.

UDPipe's models are kept, with their training times, as its parser takes many minutes to train.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ufal import udpipe

import ensemble_tagger as et
from benchmarks.common import CACHE, median_seconds, print_table, verdict

TREEBANKS = ["mr_ufal", "ta_ttb", "hu_szeged", "wo_wtb", "tr_imst"]
FEWER_ERRORS = {"upos": 25, "xpos": 20, "feats": 18, "lemma": 33}
SCORES = [*FEWER_ERRORS, "las"]

# As its authors train theirs: one model for tags and features, and another for lemmas.
UDPIPE_TAGGER = (
    "models=2;iterations=10;templates_1=tagger;use_lemma_1=0;provide_lemma_1=0;"
    "templates_2=lemmatizer;use_lemma_2=1;provide_lemma_2=1;provide_xpostag_2=0;provide_feats_2=0"
)
# Published for UD 2.17, on gold words.
UDPIPE_2 = {
    "mr_ufal": {"upos": 88.59, "feats": 76.46, "lemma": 87.86, "las": 64.81},
    "ta_ttb": {"upos": 88.94, "xpos": 86.98, "feats": 89.59, "lemma": 94.32, "las": 68.63},
    "hu_szeged": {"upos": 96.83, "feats": 94.27, "lemma": 95.22, "las": 85.00},
    "wo_wtb": {"upos": 95.29, "xpos": 95.14, "feats": 94.26, "lemma": 95.94, "las": 80.18},
    "tr_imst": {"upos": 95.22, "xpos": 95.12, "feats": 91.84, "lemma": 95.83, "las": 73.59},
}

Row = dict[str, float]


def udpipe_model(name: str, trees: bool, may_train: bool = True) -> tuple[udpipe.Model, float] | None:
    """A model, and the CPU seconds that its last part took to train."""
    path = CACHE / "udpipe" / f"{name}-{'parser' if trees else 'tagger'}"
    if not path.with_suffix(".json").exists():
        if not may_train:
            return None
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(et.load_dataset(name).paths["train"].read_text(encoding="utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        options = (UDPIPE_TAGGER, "") if trees else (UDPIPE_TAGGER, "none")
        start = time.process_time()
        trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), "none", *options)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(trained)
        path.with_suffix(".json").write_text(json.dumps(time.process_time() - start))
    return udpipe.Model.load(str(path)), json.loads(path.with_suffix(".json").read_text())


def udpipe_analyse(model: udpipe.Model, trees: bool, words: list[list[str]]) -> et.Corpus:
    fields = {"upos": "upostag", "xpos": "xpostag", "feats": "feats", "lemma": "lemma"}
    fields |= {"head": "head", "deprel": "deprel"} if trees else {}
    layers: dict[str, list[list[str | None]]] = {name: [] for name in fields}
    for row in words:
        sentence = udpipe.Sentence()
        for word in row:
            sentence.addWord(word)
        model.tag(sentence, udpipe.Model.DEFAULT)
        if trees:
            model.parse(sentence, udpipe.Model.DEFAULT)
        found = list(sentence.words)[1:]
        for name, field in fields.items():
            layers[name].append([str(getattr(word, field)) or None for word in found])
    return et.Corpus(words, layers=layers, tag_layer="upos")


def measured(analyse: Callable[[list[list[str]]], et.Corpus], data: et.Corpus, text: list[list[str]]) -> Row:
    layers = et.evaluate(analyse(data.words), data).layers
    row = {name: 100 * layers[name].score for name in FEWER_ERRORS if name in layers}
    row |= {"las": 100 * layers["head"]["las"]} if "head" in layers else {}
    return row | {"rate": sum(map(len, text)) / median_seconds(partial(analyse, text), 3)}


def measure(name: str, tagger: str, train_parsers: bool) -> dict[str, Row]:
    data, rows = et.load_dataset(name), {}
    text = data.test.words + data.dev.words
    for trees in (False, True):
        suffix = " with trees" * trees
        steps = [layer for layer in FEWER_ERRORS if data.train.layer(layer)] + ["head"] * trees
        start = time.perf_counter()
        model = et.Pipeline(steps, tagger=tagger).fit(data.train)
        seconds = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder, "model.etm"))
            model = et.load(Path(folder, "model.etm"))
        rows["ours" + suffix] = measured(model.analyse, data.test, text) | {"seconds": seconds}
        if peer := udpipe_model(name, trees, train_parsers or not trees):
            analyse = partial(udpipe_analyse, peer[0], trees)
            rows["UDPipe 1" + suffix] = measured(analyse, data.test, text) | {"seconds": peer[1]}
    return rows


def report(results: dict[str, dict[str, Row]]) -> None:
    def cell(name: str, score: str) -> str:
        suffix = " with trees" * (score == "las")
        rows = results[name]["ours" + suffix], results[name].get("UDPipe 1" + suffix, {}), UDPIPE_2[name]
        return " / ".join(f"{row[score]:.2f}" if score in row else "–" for row in rows) * (score in rows[0])

    print_table(
        ["ours / UDPipe 1 / UDPipe 2", *SCORES],
        ([name, *(cell(name, each) for each in SCORES)] for name in results),
    )

    def pairs(score: str, suffix: str = "") -> list[tuple[float, float]]:
        both = ((rows["ours" + suffix], rows.get("UDPipe 1" + suffix, {})) for rows in results.values())
        return [(ours[score], theirs[score]) for ours, theirs in both if score in ours and score in theirs]

    rows = []

    def hold(
        what: str, values: list[float], least: float, summary: Callable[..., float] = statistics.mean
    ) -> None:
        if values:
            rows.append(
                [what, len(values), f"{summary(values):.1f}", f"{least}: {verdict(summary(values) >= least)}"]
            )

    for score, least in FEWER_ERRORS.items():
        hold(
            f"% fewer errors in {score}",
            [100 * (ours - theirs) / (100 - theirs) for ours, theirs in pairs(score)],
            least,
        )
    hold(
        "least lead in any cell",
        [ours - theirs for score in FEWER_ERRORS for ours, theirs in pairs(score)],
        0,
        min,
    )
    hold("lead in LAS", [ours - theirs for ours, theirs in pairs("las", " with trees")], 3)
    mean = statistics.geometric_mean
    hold("times as fast to tag", [ours / theirs for ours, theirs in pairs("rate")], 10, mean)
    hold(
        "times as fast with trees", [ours / theirs for ours, theirs in pairs("rate", " with trees")], 5, mean
    )
    hold("times as fast to train", [theirs / ours for ours, theirs in pairs("seconds")], 2, mean)
    print_table(["beside UDPipe 1", "treebanks", "measured", "target"], rows)
    print_table(
        ["words a second (seconds to train)", *results],
        (
            [
                who,
                *(
                    f"{round(row['rate'], -2):,.0f} ({row['seconds']:.0f})" if (row := each.get(who)) else "–"
                    for each in results.values()
                ),
            ]
            for who in ("ours", "UDPipe 1", "ours with trees", "UDPipe 1 with trees")
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="*", default=TREEBANKS)
    parser.add_argument("--tagger", default="default", help="the preset that learns the parts of speech")
    parser.add_argument("--quick", action="store_true", help="train none of UDPipe's parsers")
    options = parser.parse_args()
    et.Pipeline("all").fit(et.load_dataset("mr_ufal").train[:50]).analyse("The kernels load.")
    report({name: measure(name, options.tagger, not options.quick) for name in options.treebanks})


if __name__ == "__main__":
    main()
