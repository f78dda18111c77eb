"""Reading CoNLL-U beside the `conllu` package, and how time and memory grow with ten times the input.

Times are CPU seconds. Each figure comes from a new process, so that its peak memory is its own.
"""

import multiprocessing
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import conllu

from benchmarks.common import SPEED_SUITE, print_table, verdict
from ensemble_tagger.corpus.datasets import dataset_paths
from ensemble_tagger.corpus.reading import SentenceReader, read_corpus
from ensemble_tagger.corpus.writing import SentenceWriter

REPEATS = 3


def read_with_peer(path: Path) -> int:
    with path.open(encoding="utf-8") as file:
        sentences = [
            [(token["form"], token["upos"]) for token in sentence if isinstance(token["id"], int)]
            for sentence in conllu.parse_incr(file)
        ]
    return sum(map(len, sentences))


def read_whole(path: Path) -> int:
    return read_corpus(path).token_count


def stream_and_rewrite(path: Path) -> int:
    tokens = 0
    with Path(os.devnull).open("wb") as output, SentenceWriter(output, "conllu") as writer:
        for batch in SentenceReader(path, for_tagging=True).batches():
            tokens += sum(len(sentence.words) for sentence in batch)
            writer.write(batch)
    return tokens


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if os.uname().sysname == "Darwin" else 1e3)


def _measure_here(work: Callable[[Path], int], path: Path) -> tuple[float, int, float]:
    memory, start = _peak_megabytes(), time.process_time()
    tokens = work(path)
    return time.process_time() - start, tokens, _peak_megabytes() - memory


def measure(work: Callable[[Path], int], path: Path) -> tuple[float, int, float]:
    """Seconds, tokens and added megabytes of the median run."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return sorted(pool.apply(_measure_here, (work, path)) for _ in range(REPEATS))[REPEATS // 2]


def join_files(parts: list[Path], joined: Path) -> None:
    with joined.open("wb") as output:
        for part in parts:
            with part.open("rb") as file:
                shutil.copyfileobj(file, output)  # in pieces, as a new process inherits our peak memory


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.conllu"), Path(folder, "large.conllu")
        parts = [path for name in SPEED_SUITE for path in dataset_paths(name).values()]
        join_files(parts, small)
        join_files(parts * 10, large)
        peer, ours = measure(read_with_peer, small), measure(read_whole, small)
        tenfold = measure(read_whole, large)
        results = {
            "`conllu.parse_incr`": peer,
            "`read_corpus`": ours,
            "`read_corpus`, ten times the text": tenfold,
            "stream and rewrite": measure(stream_and_rewrite, small),
            "stream and rewrite, ten times the text": measure(stream_and_rewrite, large),
        }
    print_table(
        ["reader", "tokens", "seconds", "tokens a second", "added memory (MB)"],
        [
            [name, f"{tokens:,}", f"{seconds:.2f}", f"{round(tokens / seconds, -3):,.0f}", f"{memory:.0f}"]
            for name, (seconds, tokens, memory) in results.items()
        ],
    )
    assert peer[1] == ours[1], "the readers disagree on the number of tokens"
    speed, time_growth, memory_growth = peer[0] / ours[0], tenfold[0] / ours[0], tenfold[2] / ours[2]
    print_table(
        ["measure", "ratio", "target", ""],
        [
            ["speed beside `conllu`", f"{speed:.1f}", "at least 3", verdict(speed >= 3)],
            ["time at ten times the size", f"{time_growth:.1f}", "at most 13", verdict(time_growth <= 13)],
            [
                "memory at ten times the size",
                f"{memory_growth:.1f}",
                "at most 13",
                verdict(memory_growth <= 13),
            ],
        ],
    )


if __name__ == "__main__":
    main()
