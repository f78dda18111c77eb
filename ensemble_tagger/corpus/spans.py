"""Chunks and named entities: as spans of words, and as one label for each word."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from ensemble_tagger.errors import DataError

OUTSIDE = "O"

# BIO opens every span with B-; IOB1 only a span that touches another of its kind; BIOES also marks each
# span's end with E-, and a span of one word with S-.
Scheme = Literal["bio", "iob1", "bioes"]

is_span_label = re.compile(r"O|[BIES]-\S.*").fullmatch


class Span(NamedTuple):
    kind: str
    start: int
    stop: int


def spans(labels: Sequence[str | None]) -> list[Span]:
    """The spans of labels in any scheme. As in the CoNLL scorer, a stray `I-` or `E-` opens one.

    >>> spans(["B-NP", "I-NP", "O", "I-VP"])
    [Span(kind='NP', start=0, stop=2), Span(kind='VP', start=3, stop=4)]
    """
    found: list[Span] = []
    previous = OUTSIDE
    for position, label in enumerate(labels):
        if not label or label == OUTSIDE:
            label = OUTSIDE
        elif continues(previous, label):
            found[-1] = Span(label[2:], found[-1].start, position + 1)
        elif is_span_label(label):
            found.append(Span(label[2:], position, position + 1))
        else:
            raise DataError(f"{label!r} is no label of a span: they look like B-NP, I-NP and O")
        previous = label
    return found


def continues(previous: str, label: str) -> bool:
    return label[:2] in ("I-", "E-") and previous[:2] in ("B-", "I-") and previous[2:] == label[2:]


def as_labels(found: Iterable[Span], length: int, scheme: Scheme = "bio") -> list[str]:
    """The labels of a sentence of `length` words that has these spans, which come in order."""
    labels = [OUTSIDE] * length
    for kind, start, stop in found:
        labels[start:stop] = [f"I-{kind}"] * (stop - start)
        if scheme != "iob1" or (start and labels[start - 1][2:] == kind):
            labels[start] = f"B-{kind}"
        if scheme == "bioes":
            labels[stop - 1] = f"{'S' if stop - start == 1 else 'E'}-{kind}"
    return labels


def relabelled(labels: Sequence[str | None], scheme: Scheme = "bio") -> list[str]:
    """The same spans, in legal labels of a scheme."""
    return as_labels(spans(labels), len(labels), scheme)


def scheme_of(labels: Iterable[str | None], sentences: Iterable[Sequence[str | None]] = ()) -> Scheme | None:
    """The scheme of these distinct labels, or None if they mark no spans. IOB1 shows only in `sentences`."""
    distinct = {label for label in labels if label}
    marks = {label[0] for label in distinct}
    if marks <= {OUTSIDE} or not all(map(is_span_label, distinct)):
        return None
    if marks & {"E", "S"}:
        return "bioes"
    openings = [
        label[0]
        for row in sentences
        for previous, label in pairwise([OUTSIDE, *row])
        if label and label != OUTSIDE and not continues(previous or OUTSIDE, label)
    ]
    return "iob1" if 2 * openings.count("I") > len(openings) else "bio"


def grouped(labels: Sequence[str | None]) -> Iterable[tuple[str | None, range]]:
    """Each span's kind and positions, in order, with None for each word outside spans."""
    done = 0
    for kind, start, stop in [*spans(labels), Span("", len(labels), 0)]:
        yield from ((None, range(position, position + 1)) for position in range(done, start))
        if kind:
            yield kind, range(start, stop)
        done = stop
