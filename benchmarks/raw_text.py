"""Word, sentence and tagging F1 from raw text, scored by udtools.

Each treebank's `# text` lines are joined into one running text, which a model of the train split then tags.
"""

import argparse
import io
from pathlib import Path

from udtools import udeval

import ensemble_tagger as et
from benchmarks.common import print_table, verdict
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.files import read_lines

TREEBANKS = ["hu_szeged", "tr_imst", "ta_ttb", "vi_vtb", "wo_wtb", "mr_ufal", "te_mtg"]
TARGETS = {
    "hu_szeged": {"Words": 99, "Sentences": 95},
    "tr_imst": {"Words": 96, "Sentences": 95},
    "ta_ttb": {"Words": 90},
    "vi_vtb": {"Words": 83},
}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--tagger", default="default")
    options = parser.parse_args()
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
