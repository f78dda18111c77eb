"""Chunkers, the grammar and the dependency parser: accuracy and speed.

python -m benchmarks.syntax [chunks] [telugu] [dependencies] [grammar] [speed]
"""

import os
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import ensemble_tagger as et
from benchmarks.common import median_seconds, print_table, verdict
from ensemble_tagger.corpus.spans import relabelled
from ensemble_tagger.engine.layer import Layer

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / "configs"
ASSAMESE = ROOT / "plugins" / "assamese" / "grammar.cfg"


def _print_scores(rows, names) -> None:
    print_table(
        ["model", *names],
        ([model, *(f"{100 * scores[name]:.2f}" for name in names)] for model, scores in rows),
    )


def chunks() -> None:
    result = et.run(CONFIGS / "conll2000-chunks.yaml").results["test"]
    _print_scores(result.rows(), ["precision", "recall", "f1", "f1_on_predicted_tags"])
    scores = dict(result.rows())
    for name, target in {"chunker/hmm": 0.915, "chunker/crf": 0.937, "chunker": 0.942}.items():
        print(f"{name}, F1 of {100 * target:.1f}: {verdict(scores[name].score >= target)}")


def telugu() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(os.environ["ENSEMBLE_TAGGER_DATA"], "raw", "iiit_hcu_inter_chunk_utf.ssf"), folder)
        result = et.run(shutil.copy(CONFIGS / "telugu-chunks.yaml", folder)).results["cross-validation"]
    names = ["f1", "f1_on_predicted_tags"]
    _print_scores(result.rows(), [*names, "tag_accuracy"])
    for name in names:
        best = all(result.main[name] >= scores[name] for _, scores in result.rows())
        print(f"{name}, no worse than the best member's: {verdict(best)}")


def dependencies() -> None:
    hungarian = et.load_dataset("hu_szeged")
    scores = {
        "te_mtg": et.run(CONFIGS / "telugu-dependencies.yaml").results["test"].main,
        "hu_szeged": et.evaluate(et.DependencyParser().fit(hungarian.train), hungarian.test),
    }
    _print_scores(scores.items(), ["uas", "las", "uas_on_predicted_tags", "las_on_predicted_tags"])
    for name, target in {"te_mtg": 0.88, "hu_szeged": 0.72}.items():
        print(f"{name}, UAS of {100 * target:.0f}: {verdict(scores[name].score >= target)}")


def grammar() -> None:
    rules, data, shuffler = et.Grammar.read(ASSAMESE), et.load_dataset("as_aspos"), random.Random(0)

    def accepted(sentences) -> str:
        fit = [rules.parse(*zip(*sentence, strict=True)).tree is not None for sentence in sentences]
        return f"{100 * sum(fit) / len(fit):.1f}"

    def shuffled(sentence, kept):
        return (
            shuffler.sample(sentence[: len(sentence) - kept], len(sentence) - kept)
            + sentence[len(sentence) - kept :]
        )

    rows = []
    for name, corpus in {"train": data.train, "dev and test": data.dev + data.test}.items():
        short = [sentence for sentence in corpus if len(sentence) <= 8 and all(tag for _, tag in sentence)]
        others = ([shuffled(sentence, kept) for sentence in short * 5] for kept in (0, 1))
        rows.append([name, len(short), accepted(short), *map(accepted, others)])
    print_table(["as_aspos", "sentences", "% accepted", "shuffled", "shuffled but for the last token"], rows)


def _chunking_speed() -> None:
    """CRFsuite gets our own extractor's features, so that they are the same and cost it as little."""
    from sklearn_crfsuite import CRF

    data = et.load_dataset("en_conll2000")
    train, test = data.train[:2000], data.test
    ours = et.Chunker({"type": "crf", "algorithm": "adagrad"}, pos="hmm", train_on="gold").fit(train)
    crf = ours.steps_[-1].tagger_
    space, [read] = crf.space_, crf.inventory.reads
    names = list(map(str, range(len(space.table))))

    def features(corpus):
        tags = Layer.of([tag for row in corpus.tags for tag in row])
        batch = crf.inventory.encode(corpus.words).reading([read], {read: tags})
        ids, starts, own, context = (part.tolist() for part in space.extract(batch))
        of_type = [
            [names[row] for row in own[starts[at] : starts[at + 1]] if row] for at in range(len(batch.types))
        ]
        return batch.by_sentence(
            [of_type[at] + [names[row] for row in rows if row] for at, rows in zip(ids, context, strict=True)]
        )

    peer = CRF(c2=1.0, max_iterations=10).fit(
        features(train), [relabelled(row, "bioes") for row in train.chunks]
    )
    ours.analyse(train.words, train.tags)
    taken = {
        "crf": median_seconds(lambda: ours.analyse(test.words, test.tags)),
        "sklearn-crfsuite": median_seconds(lambda: peer.predict(features(test))),
    }
    print_table(
        ["chunker", "tokens/s"], ([name, f"{test.token_count / time:,.0f}"] for name, time in taken.items())
    )
    ratio = taken["sklearn-crfsuite"] / taken["crf"]
    print(f"{ratio:.1f}x as fast; 5x: {verdict(ratio >= 5)}")


def _parsing_speed() -> None:
    data = et.load_dataset("hu_szeged")
    parser, rules = et.DependencyParser(pos="hmm", train_on="gold").fit(data.train), et.Grammar.read(ASSAMESE)
    parser.analyse(data.dev.words, data.dev.tags)
    rows = []
    for low, high in ((1, 10), (11, 30), (31, 100)):
        part = data.test[[at for at, words in enumerate(data.test.words) if low <= len(words) <= high]]
        taken = median_seconds(partial(parser.analyse, part.words, part.tags))
        rows.append(
            ["dependencies", f"{low}-{high}", f"{len(part) / taken:,.0f}", f"{part.token_count / taken:,.0f}"]
        )
    for phrases in (1, 8, 32):  # a rejected sentence would stop early, so these are made to fit
        tags = ["PR_PRP", *["JJ", "N_NN", "PSP"] * phrases, "V_VM", "RD_PUNC"]
        assert rules.parse(tags, tags).tree
        taken = median_seconds(partial(rules.parse, tags, tags))
        rows.append(["Assamese grammar", len(tags), f"{1 / taken:,.0f}", f"{len(tags) / taken:,.0f}"])
    print_table(["parser", "words", "sentences/s", "tokens/s"], rows)


def speed() -> None:
    _chunking_speed()
    _parsing_speed()


def main() -> None:
    parts = {part.__name__: part for part in (chunks, telugu, dependencies, grammar, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
