"""The four language plugins: untrained, as help to `default`, and on Telugu's names, lemmas and notations."""

import argparse
import os
import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from statistics import mean

import ensemble_tagger as et
from benchmarks.common import print_table, verdict
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.morphology.lemmas import lemma_candidates

LANGUAGES = {"te_mtg": "te", "pa_puntb": "pa", "as_aspos": "as"}
UNTRAINED_FLOORS = {"te_mtg": 0.80, "pa_puntb": 0.75, "Khasi sample": 0.75}
FEW_SENTENCES = 100
LEAST_SAVING = 0.15
WIDEST_SCRIPT_GAP = 0.01
BLOCK = 50  # sentences of the Telugu treebank

# AsPoS divides some BIS classes further. Its other tags are compared as they are.
ASPOS_TO_BIS = {
    "N_ANN": "N_NN", "N_MNN": "N_NN", "N_VNN": "N_NNV", "V_VBT": "V_VM", "V_VBI": "V_VM",
    "J_JJ": "JJ", "J_PJJ": "JJ", "J_VJJ": "JJ",
}  # fmt: skip


def raw_file(name: str) -> Path:
    return Path(os.environ.get("ENSEMBLE_TAGGER_DATA", "."), "raw", name)


def untrained_accuracy(code: str, corpus: et.Corpus, mapping: Mapping[str, str]) -> float:
    gold = [[tag and mapping.get(tag, tag) for tag in tags] for tags in corpus.tags]
    return et.make_tagger("rules", language=code).score(corpus.words, gold)


def untrained_scores() -> dict[str, float]:
    scores = {
        name: untrained_accuracy(code, et.load_dataset(name).test, ASPOS_TO_BIS if code == "as" else {})
        for name, code in LANGUAGES.items()
    }
    khasi = et.read_corpus(raw_file("Khasi Corpus.txt"))
    tokens = list(accumulate(map(len, khasi.words)))
    middle = bisect(tokens, tokens[-1] / 2) + 1
    parts = {"Khasi sample": khasi, "its first half": khasi[:middle], "its second half": khasi[middle:]}
    return scores | {name: untrained_accuracy("kha", part, {}) for name, part in parts.items()}


def script_scores(tagger: str = "default") -> tuple[float, float]:
    """Trained on the first 80% of the SSF file: accuracy on the rest, then on its copy in the WX file."""
    native = et.read_corpus(raw_file("iiit_hcu_inter_chunk_utf.ssf"))
    wx = et.read_corpus(raw_file("iiit_hcu_intra_chunk_v1.conll"), column="5")
    cut = len(native) * 4 // 5
    model = et.make_tagger(tagger, language="te").fit(native.words[:cut], native.tags[:cut])
    rest = len(native) - cut  # counted from the end, as the WX file omits some early sentences
    return _score_without_nulls(model, native[-rest:]), _score_without_nulls(
        model.with_script("wx"), wx[-rest:]
    )


def _score_without_nulls(model: et.Tagger, corpus: et.Corpus) -> float:
    """`NULL` stands for an omitted word, and WX conversion garbles it."""
    gold = [
        [None if word == "NULL" else tag for word, tag in zip(words, tags, strict=True)]
        for words, tags in zip(corpus.words, corpus.tags, strict=True)
    ]
    return model.score(corpus.words, gold)


def telugu_scores() -> dict[str, float]:
    """The untrained plugin on every second block of the treebank. Its errors were studied on the others."""
    treebank = et.read_corpus(raw_file("iiit_hcu_inter_chunk_utf.ssf"))
    held_out = [number for number in range(len(treebank)) if number // BLOCK % 2]
    tagger, language = et.make_tagger("rules", language="te", tagset="bis"), et.load_language("te")
    counts: Counter[str] = Counter()
    columns = treebank.words, treebank.tags, treebank.layer("lemma")
    for number in held_out:
        words, tags, roots = (column[number] for column in columns)
        kept = [at for at, word in enumerate(words) if not word.startswith("NULL")]
        batch = Batch.encode([[words[at] for at in kept]])
        (answers,), candidates = tagger.predict(batch.sentences()), lemma_candidates(batch, language)
        for at, word, answer in zip(kept, batch.ids, answers, strict=True):
            tag = "V_VM" if tags[at].startswith("V_VM") else tags[at]
            counts.update(tokens=1, right=tag == answer, names=tag == "N_NNP", said=answer == "N_NNP")
            counts.update(found=tag == answer == "N_NNP")
            if roots[at] and tag != "RD_PUNC":
                lemmas = [each.lemma for each in candidates[word]]
                counts.update(roots=1, first=lemmas[0] == roots[at], any=roots[at] in lemmas)
                counts.update(same=words[at] == roots[at])
    return {
        "tags right": counts["right"] / counts["tokens"],
        "proper nouns found (recall)": counts["found"] / counts["names"],
        "words called proper nouns that are (precision)": counts["found"] / counts["said"],
        "the word itself is the root": counts["same"] / counts["roots"],
        "the first lemma is the root": counts["first"] / counts["roots"],
        "one of the lemmas is the root": counts["any"] / counts["roots"],
    }


def report_untrained() -> None:
    rows = []
    for name, score in untrained_scores().items():
        floor = UNTRAINED_FLOORS.get(name)
        rows.append([name, f"{score:.2%}", f"{floor:.0%}: {verdict(score >= floor)}" if floor else ""])
    print_table(["text", "`rules`, untrained", "target"], rows)


def report_trained(sentences: int | None) -> None:
    rows, savings = [], []
    for name, code in LANGUAGES.items():
        data = et.load_dataset(name)
        train = data.train[:sentences]
        plain, helped = (
            et.make_tagger("default", language=language)
            .fit(train.words, train.tags)
            .score(data.test.words, data.test.tags)
            for language in (None, code)
        )
        savings.append(1 - (1 - helped) / (1 - plain))
        rows.append([name, len(train), f"{plain:.2%}", f"{helped:.2%}", f"{savings[-1]:.1%}"])
    print_table(["corpus", "training sentences", "`default`", "with the plugin", "fewer errors"], rows)
    if sentences:
        print(
            f"\nMean {mean(savings):.1%}; target {LEAST_SAVING:.0%}: {verdict(mean(savings) >= LEAST_SAVING)}"
        )
    else:
        print(f"\nNo worse on any: {verdict(min(savings) >= 0)}")


def report_scripts() -> None:
    native, wx = script_scores()
    met = verdict(abs(native - wx) <= WIDEST_SCRIPT_GAP)
    print_table(["Telugu script", "WX", "within a point"], [[f"{native:.2%}", f"{wx:.2%}", met]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the figures that need no training")
    quick = parser.parse_args().quick
    warnings.simplefilter("ignore", et.DataWarning)  # the corpora's known flaws
    report_untrained()
    print_table(
        ["Telugu treebank, untrained", ""], [[name, f"{x:.1%}"] for name, x in telugu_scores().items()]
    )
    if quick:
        return
    report_trained(FEW_SENTENCES)
    report_trained(None)
    report_scripts()


if __name__ == "__main__":
    main()
