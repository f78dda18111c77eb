"""What a kind of layer says. The defaults are those of plain tags."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

from ensemble_tagger.corpus.layers import TAG, Values
from ensemble_tagger.model.tagger import Tagger

Counts = dict[str, tuple[float, float]]  # each score's numerator and denominator
Items = set[tuple[str, Hashable]]  # a sentence's spans or arcs, each after its type


class Kind:
    """How a layer's values become labels that any tagger can learn, and how they are scored."""

    layers: ClassVar[Sequence[str]] = ()  # the names that mean this kind
    reads: ClassVar[
        Sequence[str]
    ] = ()  # by default, of what earlier steps write; "tag" is any part of speech
    needs_tags: ClassVar[bool] = False  # if no earlier step gives parts of speech, a hidden one is added
    tagger: ClassVar[Any] = None  # what learns it from parts of speech, if not the pipeline's tagger
    step: ClassVar[str] = "tagger"  # the step that learns it where no tagger is named
    format: ClassVar[str] = "jsonl"  # the simplest output with room for it
    source_hint: ClassVar[str] = ""  # which files have it

    is_whole: ClassVar[bool] = False  # a sentence has it or not, so a blank in one that has it is a value
    learns_right_inputs_too: ClassVar[bool] = False  # beside predicted ones, lest a small corpus teach noise
    compares_words: ClassVar[bool] = True  # its scores include accuracy, by tag and for unknown words
    item: ClassVar[str] = ""  # what `items` finds, as a table's heading

    def layers_with(self, name: str) -> tuple[str, ...]:
        """The layers that a step writes when it is asked for this one."""
        return (name,)

    def label(self, word: str, value: str | None) -> str | None:
        """What a tagger learns for a word that has this value. None is not learned."""
        return value

    def value(self, word: str, label: str | None) -> str | None:
        """The value that a label gives to a word."""
        return label

    def prepared(self, tagger: Tagger) -> Tagger:
        """The tagger that is meant by the one that was named."""
        return tagger

    def counts(self, right: Sequence[Values], found: Sequence[Values]) -> Counts:
        """One sentence's part in each score. Both sides have a list for each of `layers_with`."""
        return {}

    def items(self, layers: Sequence[Values]) -> Items:
        return set()


class Tags(Kind):
    """After a step for parts of speech, finer tags start from those, and one network is enough."""

    reads = (TAG,)
    tagger = "mlp"
    format = "tsv"
