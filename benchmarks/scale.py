"""Large tagsets, and training `default` on a million tokens."""

import argparse
import random
import resource
import sys
import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import ensemble_tagger as et
from benchmarks.common import print_table, seconds, verdict
from benchmarks.speed import rates, unseen_text

TNT_ON_BROWN = 0.9616  # NLTK's TnT(C=True), on the same split

Row = tuple[str, str, str, bool]


def fitted(spec: str, *data: Any) -> tuple[et.Tagger, float]:
    """A tagger, and the CPU seconds that it took to train."""
    start = time.process_time()
    return et.make_tagger(spec).fit(*data), time.process_time() - start


def large_tagset() -> Iterator[Row]:
    small, large = (et.load_dataset("tr_imst", column=column) for column in ("upos", "upos+feats"))
    for data in (small, large):  # so that no kernel is compiled or loaded while it is timed
        et.make_tagger().fit(data.train.words[:200], data.train.tags[:200]).predict(data.train.words)
    (of_small, small_seconds), (of_large, large_seconds) = (
        fitted("default", each.train) for each in (small, large)
    )
    taggers = {
        name: partial(getattr, each, "predict") for name, each in (("small", of_small), ("large", of_large))
    }
    speeds = rates(taggers, unseen_text("tr_imst"))
    name, slower = f"tr_imst, {len(of_large.classes_)} tags", large_seconds / small_seconds
    yield f"{name}: training against UPOS", f"{slower:.1f}x ({large_seconds:.0f} CPU s)", "4x", slower <= 4
    share = speeds["large"] / speeds["small"]
    yield (
        f"{name}: speed against UPOS",
        f"{share:.0%} ({round(speeds['large'], -3):,.0f} a second)",
        "33%",
        share >= 1 / 3,
    )
    print(f"Accuracy on {name}: {of_large.score(large.test):.2%}")


def tags_at_random() -> Iterator[Row]:
    """The worst case: no word has a few plausible tags."""
    draw = random.Random(0).randrange
    words, tags = (
        [[f"{letter}{draw(kinds)}" for _ in range(10)] for _ in range(1000)]
        for letter, kinds in (("w", 6000), ("T", 1500))
    )
    _, taken = fitted("fast", words, tags)
    yield "`fast` on 10,000 tokens with 1,500 random tags", f"{taken:.1f} CPU s", "10 s", taken <= 10


def million_tokens() -> Iterator[Row]:
    brown, tagger = et.load_dataset("en_brown"), et.make_tagger()
    minutes = seconds(tagger.fit, brown.train) / 60
    yield "en_brown: training time", f"{minutes:.1f} min", "15 min", minutes <= 15
    accuracy = tagger.score(brown.test)
    yield "en_brown: accuracy", f"{accuracy:.2%}", f"{TNT_ON_BROWN:.2%}", accuracy > TNT_ON_BROWN
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    yield "en_brown: peak memory", f"{peak:.1f} GB", "6 GB", peak <= 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the million tokens")
    quick = parser.parse_args().quick
    warnings.simplefilter("ignore", et.DataWarning)  # the corpora's known flaws
    rows = [*large_tagset(), *tags_at_random(), *([] if quick else million_tokens())]
    print_table(["`default`", "measured", "target", ""], ([*row, verdict(met)] for *row, met in rows))


if __name__ == "__main__":
    main()
