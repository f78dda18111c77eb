"""Chunks as spans of words, and as one label per word."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ensemble_tagger.errors import DataError

OUTSIDE = "O"


class Span(NamedTuple):
    kind: str
    start: int
    stop: int


def spans(labels: Sequence[str]) -> list[Span]:
    """The chunks of BIO or BIOES labels. As in the CoNLL scorer, a stray `I-` or `E-` opens one.

    >>> spans(["B-NP", "I-NP", "O", "I-VP"])
    [Span(kind='NP', start=0, stop=2), Span(kind='VP', start=3, stop=4)]
    """
    found: list[Span] = []
    previous = OUTSIDE
    for position, label in enumerate(labels):
        if continues(previous, label):
            found[-1] = Span(label[2:], found[-1].start, position + 1)
        elif label[:2] in ("B-", "I-", "E-", "S-") and label[2:]:
            found.append(Span(label[2:], position, position + 1))
        elif label != OUTSIDE:
            raise DataError(f"{label!r} is no chunk label: they look like B-NP, I-NP and O")
        previous = label
    return found


def continues(previous: str, label: str) -> bool:
    return label[:2] in ("I-", "E-") and previous[:2] in ("B-", "I-") and previous[2:] == label[2:]


def relabelled(labels: Sequence[str], ends: bool = False) -> list[str]:
    """The same chunks as valid BIO or, with `ends`, as BIOES: `E-` ends a chunk, and `S-` is a whole one."""
    result = [OUTSIDE] * len(labels)
    for kind, start, stop in spans(labels):
        result[start:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - start - 1)
        if ends:
            result[stop - 1] = f"{'S' if stop - start == 1 else 'E'}-{kind}"
    return result


def grouped(labels: Sequence[str]) -> Iterable[tuple[str | None, range]]:
    """Each chunk's kind and positions, in order, with None for each word outside chunks."""
    done = 0
    for kind, start, stop in [*spans(labels), Span("", len(labels), 0)]:
        yield from ((None, range(position, position + 1)) for position in range(done, start))
        if kind:
            yield kind, range(start, stop)
        done = stop
