"""What the benchmarks share: the corpora, a cache for slow results, and Markdown tables."""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

CACHE = Path(__file__).parent / ".cache"

SUITE = [
    "te_mtg", "te_iiit", "pa_puntb", "as_aspos", "ta_ttb", "mr_ufal",
    "hu_szeged", "wo_wtb", "vi_vtb", "tr_imst", "yor_masakha", "swa_masakha",
]  # fmt: skip
SPEED_SUITE = ["hu_szeged", "tr_imst", "wo_wtb"]

_NEARBY_CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
if _NEARBY_CORPORA.is_dir():
    os.environ.setdefault("ENSEMBLE_TAGGER_DATA", str(_NEARBY_CORPORA))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_checks(*checks: tuple[str, float, bool]) -> None:
    print_table(
        ["target", "measured", ""], ([text, f"{value:.2f}", verdict(met)] for text, value, met in checks)
    )


def run_parts(description: str | None, *parts: Callable[[], None]) -> None:
    """Run them all, or those that `--only` names."""
    names = [part.__name__ for part in parts]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    wanted = parser.parse_args().only
    for part in parts:
        if part.__name__ in wanted:
            part()
