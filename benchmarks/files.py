"""The `tag` command as a whole: file to file beside UDPipe, from a cold start, and its peak memory.

Both taggers learn from hu_szeged's train split. The input is its dev and test splits over and over, with the
longer words respelled in each copy so that new words keep coming, as they do in real text.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import ensemble_tagger as et
from benchmarks.common import CACHE, median_seconds, print_table, seconds, verdict
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.files import atomic_write
from ensemble_tagger.language.segment.written import WrittenWords

DATASET = "hu_szeged"
COMMAND = [sys.executable, "-m", "ensemble_tagger"]
RESPELLED_SHARE = 0.3  # of the words of over five letters

UDPIPE = """
import sys
from ufal import udpipe

model, format, source, target = sys.argv[1:]
model = udpipe.Model.load(model)
pipeline = udpipe.Pipeline(model, format, udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
error = udpipe.ProcessingError()
with open(source, encoding="utf-8") as text, open(target, "w", encoding="utf-8") as output:
    output.write(pipeline.process(text.read(), error))
sys.exit(error.message or None)
"""

# A child inherits its parent's peak memory, so a small process of its own has to start the command.
PEAK_MEMORY = """
import resource, subprocess, sys

subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def udpipe_model() -> Path:
    """UDPipe's tokenizer and UPOS tagger. Training takes minutes, so the model is kept.

    The options are the defaults, but for the tokenizer's epochs, on which its speed does not depend.
    """
    path = CACHE / f"{DATASET}.udpipe"
    if path.exists():
        return path
    from ufal import udpipe

    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(dataset_paths(DATASET)["train"].read_text(encoding="utf-8"))
    training = udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence()):
        training.append(sentence)
    only_upos = ";".join(
        f"{use}_{column}=0" for use in ("use", "provide") for column in ("lemma", "xpostag", "feats")
    )
    model = udpipe.Trainer.train(
        "morphodita_parsito", training, udpipe.Sentences(), "epochs=5", only_upos, "none"
    )
    CACHE.mkdir(exist_ok=True)
    with atomic_write(path) as file:
        file.write(model)
    return path


def unseen_corpus() -> et.Corpus:
    paths = dataset_paths(DATASET)
    return et.read_corpus([paths["dev"], paths["test"]])


def sentences(tokens: int, is_varied: bool = False) -> Iterator[WrittenWords]:
    """A word has 50 respellings or, if the text `is_varied`, so many that few of them recur."""
    unseen = unseen_corpus().words
    choices = random.Random(0)

    def respelled(word: str) -> str:
        if len(word) <= 5 or not word.isalpha() or choices.random() > RESPELLED_SHARE:
            return word
        syllables = (choices.choice("aeiou") + choices.choice("bdgklmnrst") for _ in range(1 + is_varied))
        return word[0] + "".join(syllables) + word[3:]

    for number in count():
        words = unseen[number % len(unseen)]
        assert isinstance(words, WrittenWords)
        yield WrittenWords(map(respelled, words) if number >= len(unseen) else words, glued=words.glued)
        tokens -= len(words)
        if tokens <= 0:
            return


def write_text(path: Path, tokens: int, is_varied: bool = False) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, words in enumerate(sentences(tokens, is_varied), 1):
            file.write("".join(word if at in words.glued else word + " " for at, word in enumerate(words)))
            file.write("\n\n" if number % 10 == 0 else "")
    return path


def write_conllu(path: Path, tokens: int) -> Path:
    words: list[list[str]] = list(sentences(tokens))
    et.write_corpus(et.Corpus(words, [[None] * len(sentence) for sentence in words]), path)
    return path


def run(*arguments: object, input: bytes = b"", keep: bool = True) -> bytes:
    output = subprocess.PIPE if keep else subprocess.DEVNULL
    return subprocess.run(list(map(str, arguments)), input=input, stdout=output, check=True).stdout


def file_to_file(model: Path, folder: Path, tokens: int) -> None:
    peer, output, rows = udpipe_model(), folder / "output.conllu", []
    for name, source, format in (
        ("raw text", write_text(folder / "input.txt", tokens), "tokenize"),
        ("CoNLL-U", write_conllu(folder / "input.conllu", tokens), "conllu"),
    ):
        ours = seconds(run, *COMMAND, "tag", model, source, "-o", output)
        theirs = seconds(run, sys.executable, "-c", UDPIPE, peer, format, source, output)
        rows.append(
            [name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x", verdict(theirs >= 5 * ours)]
        )
    print_table([f"{tokens:,} tokens to CoNLL-U", "seconds", "UDPipe", "ratio", "5x"], rows)


def cold_start(model: Path) -> None:
    peer = median_seconds(lambda: run(sys.executable, "-c", "import nltk"))
    rows = []
    for name, arguments, share in (("tag one sentence", ["tag", model], 1), ("--help", ["--help"], 0.25)):
        ours = median_seconds(partial(run, *COMMAND, *arguments, input=b"Ez egy mondat.\n"))
        rows.append(
            [
                name,
                f"{ours:.2f}",
                f"{peer:.2f}",
                f"{ours / peer:.2f}",
                f"{share}: {verdict(ours <= share * peer)}",
            ]
        )
    print_table(["new process", "seconds", "import nltk", "ratio", "target"], rows)


def peak_memory(model: Path, folder: Path, tokens: int) -> None:
    sizes = (tokens, 10 * tokens)
    small, large = (
        int(
            run(
                sys.executable,
                "-c",
                PEAK_MEMORY,
                *COMMAND,
                "tag",
                model,
                write_text(folder / "input.txt", size),
            )
        )
        for size in sizes
    )
    print_table(
        [*(f"peak MB, {size:,} tokens" for size in sizes), "ratio", "1.2"],
        [[round(small / 1e6), round(large / 1e6), f"{large / small:.2f}", verdict(large <= 1.2 * small)]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tokens", type=int, default=1_000_000, help="memory is taken at 5 and 50 times this"
    )
    parser.add_argument("--only", choices=["files", "start", "memory"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model.etm"
        et.make_tagger("default").fit(et.read_corpus(dataset_paths(DATASET)["train"])).save(model)
        run(*COMMAND, "tag", model, write_text(folder / "input.txt", 1000))  # compiles and caches the kernels
        if options.only in (None, "files"):
            file_to_file(model, folder, options.tokens)
        if options.only in (None, "start"):
            cold_start(model)
        if options.only in (None, "memory"):
            peak_memory(model, folder, 5 * options.tokens)


if __name__ == "__main__":
    main()
