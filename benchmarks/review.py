"""How much work `review` and `audit` save. With --dev, nothing is scored on a test split."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from statistics import fmean

import ensemble_tagger as et
from benchmarks.common import SPEED_SUITE, print_table, verdict

BUDGET = 3000  # tokens, both to start from and to correct
TRIALS = 3


def errors_among_doubtful(tagger: et.Tagger, gold: et.Corpus) -> float:
    """The share of the errors that lie in the least confident tenth of the tokens."""
    found = tagger.annotate(gold.words)
    tokens = zip(chain(*found.confidences), chain(*found.tags), chain(*gold.tags), strict=True)
    wrong = [tag != right for _, tag, right in sorted(tokens, key=lambda token: token[0])]
    return sum(wrong[: len(wrong) // 10]) / sum(wrong)


def swaps_found(tagger: et.Tagger, train: et.Corpus, dev: et.Corpus) -> float:
    """Swap 2% of the tags, each for one drawn from its confusions on dev; the share in `audit`'s top 5%."""
    confused = defaultdict(list)
    for right, tag in zip(chain(*dev.tags), chain(*tagger.predict(dev.words)), strict=True):
        if tag != right:
            confused[right].append(tag)
            confused[tag].append(right)
    chance, tags = random.Random(0), [list(row) for row in train.tags]
    places = [(index, at) for index, row in enumerate(tags) for at, tag in enumerate(row) if confused[tag]]
    swapped = chance.sample(places, train.token_count // 50)
    for index, at in swapped:
        tags[index][at] = chance.choice(confused[tags[index][at]])
    top = et.audit(et.Corpus(train.words, tags))[: train.token_count // 20]
    return len({(each.sentence, each.position) for each in top} & set(swapped)) / len(swapped)


def within_budget(corpus: et.Corpus, order: Iterable[int]) -> list[int]:
    chosen, tokens = [], 0
    for index in order:
        tokens += len(corpus.words[index])
        if tokens > BUDGET:
            break
        chosen.append(index)
    return chosen


def simulate(train: et.Corpus, gold: et.Corpus, trial: int) -> list[float]:
    """Accuracy at the start, then after corrections in random order, and in `review`'s order."""
    first = within_budget(train, range(len(train) * trial // TRIALS, len(train)))
    start, pool = train[first], train[sorted(set(range(len(train))) - set(first))]
    tagger = et.make_tagger("default").fit(start)
    shuffled = random.Random(trial).sample(range(len(pool)), len(pool))
    ranked = [each.sentence for each in et.review(tagger, pool.words)]
    grown = (start + pool[within_budget(pool, order)] for order in (shuffled, ranked))
    return [tagger.score(gold), *(et.make_tagger("default").fit(corpus).score(gold) for corpus in grown)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    on_dev = parser.parse_args().dev
    rows = {}
    for name in SPEED_SUITE:
        data = et.load_dataset(name)
        gold = data.dev if on_dev else data.test
        tagger = et.make_tagger("default").fit(data.train)
        accuracies = zip(*(simulate(data.train, gold, trial) for trial in range(TRIALS)), strict=True)
        found = errors_among_doubtful(tagger, gold), swaps_found(tagger, data.train, data.dev)
        rows[name] = [*found, *map(fmean, accuracies)]
    always_better = all(row[-1] > row[-2] for row in rows.values())
    rows["mean"] = doubtful, audited, *_ = list(map(fmean, zip(*rows.values(), strict=True)))
    print_table(
        [
            "corpus",
            "errors in the doubtful 10%",
            "swaps in audit's top 5%",
            "start",
            "random order",
            "review's order",
        ],
        [[name, *(f"{100 * value:.2f}" for value in row)] for name, row in rows.items()],
    )
    print(f"\nAt least 55% of errors: {verdict(doubtful >= 0.55)}. 70% of swaps: {verdict(audited >= 0.7)}.")
    print(f"Better than random order on each corpus: {verdict(always_better)}.")


if __name__ == "__main__":
    main()
