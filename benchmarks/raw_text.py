"""Word, sentence and tagging F1 from raw text, scored by udtools.

Each treebank's `# text` lines are joined into one running text, which a model of the train split then tags.
`--speed` gives instead the rate of `tag_text` beside that of `predict` on the same words.
"""

import argparse
import io
import pickle
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from udtools import udeval

import ensemble_tagger as et
from benchmarks.common import print_table, verdict
from benchmarks.files import DATASET, write_text
from benchmarks.slips import laid_out, with_spacing
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.files import read_lines

TREEBANKS = ["hu_szeged", "tr_imst", "ta_ttb", "vi_vtb", "wo_wtb", "mr_ufal", "te_mtg"]
TARGETS = {
    "hu_szeged": {"Words": 99, "Sentences": 95},
    "tr_imst": {"Words": 96, "Sentences": 95},
    "ta_ttb": {"Words": 90},
    "vi_vtb": {"Words": 83},
}
LEAST_RATE = 0.35  # of predict's
MEASURES = ["Words", "Sentences", "UPOS"]


def sentence_texts(treebank: Path) -> list[str]:
    return [
        line.removeprefix("# text =").strip() for line in read_lines(treebank) if line.startswith("# text =")
    ]


def _with_any_tree(conllu: str) -> str:
    """udtools refuses sentences that have no tree, so each word is hung on the one before it."""
    rows = [line.split("\t") for line in conllu.split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6] = str(int(row[0]) - 1)
    return "\n".join(map("\t".join, rows))


def raw_text_f1(tagger: et.Tagger, treebank: Path) -> dict[str, float]:
    output = io.BytesIO()
    text = " ".join(sentence_texts(treebank))
    et.FileTagger(tagger, format="text", to="conllu").tag(io.BytesIO(text.encode()), output)
    system = udeval.load_conllu(io.StringIO(_with_any_tree(output.getvalue().decode())), "output", {})
    with treebank.open(encoding="utf-8") as gold:
        scores = udeval.evaluate(udeval.load_conllu(gold, treebank.name, {}), system)
    return {measure: 100 * scores[measure].f1 for measure in MEASURES}


def _speed_texts(tokens: int) -> dict[str, str]:
    """Hungarian in which new words keep coming, and up to a million words of real English."""
    with tempfile.TemporaryDirectory() as folder:
        texts = {DATASET: write_text(Path(folder) / "text.txt", tokens).read_text(encoding="utf-8")}
    brown = with_spacing(et.read_corpus(dataset_paths("en_brown")["train"]).words[: tokens // 20])
    return texts | {
        "en_conll2000": "\n\n".join(laid_out(brown[at : at + 8])[0] for at in range(0, len(brown), 8))
    }


def _timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Seconds by the clock and of CPU time, not counting the freeing of the result."""
    start, cpu_start = time.perf_counter(), time.process_time()
    _result = work(*arguments)
    return time.perf_counter() - start, time.process_time() - cpu_start


def speed(preset: str, tokens: int) -> None:
    rows = []
    for name, text in _speed_texts(tokens).items():
        tagger = et.make_tagger(preset).fit(et.read_corpus(dataset_paths(name)["train"])[:2000])
        tagger.tag_text(text[:2000])  # loads the kernels
        # A copy cuts the words for `predict`, so that `tag_text` meets each run for the first time.
        segmenter = pickle.loads(pickle.dumps(tagger.inventory.segmenter))
        cutting = _timed(lambda: sum(map(len, segmenter.blocks(text))))  # noqa: B023
        raw = _timed(tagger.tag_text, text)
        words = segmenter.words(text)
        cut, size = _timed(tagger.predict, words), sum(map(len, words))
        rates = [f"{size / clock:,.0f}" for clock, _ in (cutting, cut, raw)]
        share = cut[0] / raw[0]
        rows.append(
            [
                name,
                f"{size:,}",
                *rates,
                f"{share:.0%}",
                f"{cut[1] / raw[1]:.0%}",
                verdict(share >= LEAST_RATE),
            ]
        )
    header = [
        "model",
        "tokens",
        "cut a second",
        "`predict`",
        "`tag_text`",
        "share",
        "in CPU time",
        f"{LEAST_RATE:.0%}",
    ]
    print_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--tagger", default="default")
    parser.add_argument("--speed", type=int, nargs="?", const=5_000_000, metavar="TOKENS")
    options = parser.parse_args()
    if options.speed:
        speed(options.tagger, options.speed)
        return
    rows = []
    for name in TREEBANKS:
        paths = dataset_paths(name)
        tagger = et.make_tagger(options.tagger).fit(et.read_corpus(paths["train"]))
        f1 = raw_text_f1(tagger, paths[options.split])
        on_gold_words = 100 * tagger.score(et.read_corpus(paths[options.split]))
        targets = [
            f"{measure.lower()} {least}: {verdict(f1[measure] >= least)}"
            for measure, least in TARGETS.get(name, {}).items()
        ]
        rows.append([name, *(f"{value:.2f}" for value in (*f1.values(), on_gold_words)), "; ".join(targets)])
    print_table(["corpus", "word F1", "sentence F1", "tagging F1", "accuracy on gold words", "targets"], rows)


if __name__ == "__main__":
    main()
