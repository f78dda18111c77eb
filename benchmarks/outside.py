"""What knowledge from outside the corpus gains, and what it costs. Run `speed` on a quiet machine."""

import statistics
import tempfile
import time
from pathlib import Path
from statistics import mean

import ensemble_tagger as et
from benchmarks.common import SPEED_SUITE, print_checks, print_table, run_parts, seconds
from benchmarks.peers import PEERS
from benchmarks.speed import rates, reloading, saved, unseen_text
from benchmarks.vectors import keep_vectors
from ensemble_tagger.backends.neural.pretrained import open_encoder
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.pipeline.ready import UNIVERSAL_SOURCES, universal

FEW_SENTENCES = 50
LEFT_OUT = ["te_mtg", "pa_puntb", "ta_ttb", "mr_ufal", "hu_szeged", "tr_imst"]
# The sources lie in raw/, beside the named datasets.
SAME_LANGUAGE = {
    "te_mtg": "iiit_hcu_inter_chunk_utf.ssf",
    "te_iiit": "iiit_hcu_inter_chunk_utf.ssf",
    "mr_ufal": "marathi.pos",
}
UNRELATED = "wo_wtb"
_TIMED_SENTENCES = 200


def speed() -> None:
    """`balanced` against rustling, and the encoder against itself in float32, on every core."""
    ratios = []
    for corpus in SPEED_SUITE:
        train = et.load_dataset(corpus).train
        peer = PEERS["rustling"](train.words, train.tags)
        with tempfile.TemporaryDirectory() as folder:
            ours = reloading(saved("balanced", corpus, folder), corpus)
            taggers = {"ours": ours, "peer": lambda peer=peer: peer}
            found = rates(taggers, unseen_text(corpus))
        print(f"`balanced` on {corpus}: {found['ours']:,.0f} tokens a second")
        ratios.append(found["ours"] / found["peer"])
    text, options, words = et.load_dataset("hu_szeged").dev.words[:_TIMED_SENTENCES], et.EncoderTagger(), {}
    for precision in ("float32", "auto"):
        encoder = open_encoder(str(options.model), None, options.layers, precision)
        start, tokens = time.process_time(), sum(map(len, text))
        words[precision] = tokens / seconds(encoder.vectors, text)
        print(
            f"the encoder in {encoder.precision}: {words[precision]:,.0f} words a second, "
            f"{tokens / (time.process_time() - start):,.0f} a CPU second"
        )
    ratio, gain = statistics.geometric_mean(ratios), words["auto"] / words["float32"]
    print_checks(
        ("`balanced`: speed against rustling, at least 1", ratio, ratio >= 1),
        ("the encoder: speed against float32, at least 3", gain, gain >= 3),
    )


def borrowing() -> None:
    rows, savings, harm = [], {FEW_SENTENCES: [], None: []}, []
    for name, file in SAME_LANGUAGE.items():
        data, source = et.load_dataset(name), dataset_paths(name)["train"].parents[1] / "raw" / file
        for size in savings:
            specs = ["default", et.borrowing("default", source), et.borrowing("default", UNRELATED)]
            taggers = et.fit_together(list(map(et.make_tagger, specs)), data.train[:size])
            alone, same, unrelated = scores = [100 * tagger.score(data.test) for tagger in taggers]
            savings[size].append(100 * (same - alone) / (100 - alone))
            harm.append(alone - unrelated)
            rows.append(
                [name, size or "all", *(f"{each:.2f}" for each in scores), f"{savings[size][-1]:.0f}%"]
            )
    print_table(["corpus", "sentences", "alone", "same language", "from Wolof", "fewer errors"], rows)
    few, every = map(mean, savings.values())
    print_checks(
        (f"% fewer errors with {FEW_SENTENCES} sentences, at least 25", few, few >= 25),
        ("% fewer errors with all, at least 8", every, every >= 8),
        ("points lost to an unrelated language: mean, at most 0.2", mean(harm), mean(harm) <= 0.2),
        ("the same: greatest", max(harm), max(harm) <= 0.2),
    )


def no_corpus() -> None:
    """Each language is tagged by a `universal` that is built without it."""
    keep_vectors()
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in LEFT_OUT:
            data, path = et.load_dataset(name), Path(folder, f"{name}.etm")
            model = universal(source for source in UNIVERSAL_SOURCES if source != name)
            model.save(path)
            specs = ["default", "accurate", et.borrowing("accurate", path)]
            taggers = et.fit_together(list(map(et.make_tagger, specs)), data.train[:FEW_SENTENCES])
            rows[name] = [100 * tagger.score(data.test) for tagger in (model, *taggers)]
    rows["mean"] = alone, _, _, borrowed = [mean(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        ["corpus", "`universal`", "`default`", "`accurate`", "`accurate`, borrowing"],
        ([name, *(f"{value:.2f}" for value in row)] for name, row in rows.items()),
    )
    print_checks(
        ("`universal`, at least 80", alone, alone >= 80),
        (f"`accurate` on {FEW_SENTENCES} sentences, borrowing it, at least 87.5", borrowed, borrowed >= 87.5),
    )


if __name__ == "__main__":
    run_parts(__doc__, speed, borrowing, no_corpus)
