"""The rate of each way in, as a share of `predict`'s: whole commands, with their start-up.

The model is `default`, trained on hu_szeged. The text is as in `benchmarks.files`: once with words that
repeat more than a real text's, and once with new words coming at least as often as in one.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import ensemble_tagger as et
from benchmarks.common import print_table, verdict
from benchmarks.files import COMMAND, DATASET, run, sentences, unseen_corpus, write_text
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.corpus.sentence import Sentence

Commands = dict[str, tuple[list[object], float | None]]  # each with its target


def write_inputs(folder: Path, tokens: int, is_varied: bool) -> list[list[str]]:
    """The same words as raw text, as TSV, and as a treebank with all its columns."""
    write_text(folder / "input.txt", tokens, is_varied)
    words = list(sentences(tokens, is_varied))
    for format in ("tsv", "conllu"):
        with (folder / f"input.{format}").open("wb") as file, et.SentenceWriter(file, format) as writer:
            for respelled, source in zip(words, cycle(unseen_corpus().sentences())):
                layers = source.layers if format == "conllu" else {"upos": source.tags}
                writer.write([Sentence(respelled, layers=layers, tag_layer="upos")])
    return list(map(list, words))


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    clock, processor = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - clock, sum(os.times()[:4]) - processor


def main_commands(folder: Path) -> Commands:
    tag, model = ["tag", folder / "model.etm"], folder / "model.etm"
    return {
        "tag raw text": ([*tag, folder / "input.txt"], 0.5),
        "tag raw text to CoNLL-U": ([*tag, folder / "input.txt", "--to", "conllu"], 0.5),
        "tag CoNLL-U": ([*tag, folder / "input.conllu"], 0.5),
        "tag TSV": ([*tag, folder / "input.tsv"], 0.5),
        "evaluate CoNLL-U": (["evaluate", model, folder / "input.conllu"], 0.15),
        "evaluate TSV": (["evaluate", model, folder / "input.tsv"], 0.15),
        "check CoNLL-U": (["check", folder / "input.conllu"], None),
    }


def other_commands(folder: Path, train: et.Corpus) -> Commands:
    layers, text, treebank = folder / "layers.etm", folder / "input.txt", folder / "input.conllu"
    if not layers.exists():
        et.Pipeline(["upos", "feats", "lemma"]).fit(train).save(layers)
    tag = ["tag", folder / "model.etm"]
    commands: dict[str, list[object]] = {
        "tag raw text to vrt": [*tag, text, "--to", "vrt"],
        "tag raw text to JSON Lines": [*tag, text, "--to", "jsonl"],
        "tag CoNLL-U with confidences": [*tag, treebank, "--confidence"],
        "tags, features and lemmas": ["tag", layers, text],
        "search": ["search", '[upos="ADJ"] [lemma="év"]', treebank],
        "combine two files": ["combine", treebank, treebank],
    }
    return {name: (command, None) for name, command in commands.items()}


def print_rates(title: str, tagger: et.Tagger, words: list[list[str]], commands: Commands) -> None:
    tokens = sum(map(len, words))
    clock, processor = min(timed(partial(tagger.predict, words)) for _ in range(2))
    rows = [["predict", f"{tokens / clock:,.0f}", "", "", ""]]
    for name, (arguments, target) in commands.items():
        seconds, used = timed(partial(run, *COMMAND, *arguments, keep=False))
        met = f"{target:.0%}: {verdict(clock / seconds >= target)}" if target else ""
        rows.append(
            [name, f"{tokens / seconds:,.0f}", f"{clock / seconds:.0%}", f"{processor / used:.0%}", met]
        )
    types = len({word for sentence in words for word in sentence})
    heading = f"{title}: {tokens:,} tokens of {types:,} words"
    print_table([heading, "tokens a second", "of predict", "by processor time", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=5_000_000)
    parser.add_argument("--text", choices=["repeating", "varied"], help="by default, both")
    parser.add_argument("--others", action="store_true", help="time layers, vrt, search and combine instead")
    options = parser.parse_args()
    train = et.read_corpus(dataset_paths(DATASET)["train"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        et.make_tagger("default").fit(train).save(folder / "model.etm")
        tagger = et.load(folder / "model.etm")
        commands = other_commands(folder, train) if options.others else main_commands(folder)
        run(*COMMAND, "tag", folder / "model.etm", write_text(folder / "input.txt", 1000))  # compiles
        for text in [options.text] if options.text else ["repeating", "varied"]:
            print_rates(text, tagger, write_inputs(folder, options.tokens, text == "varied"), commands)


if __name__ == "__main__":
    main()
