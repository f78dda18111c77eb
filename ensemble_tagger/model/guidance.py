"""What a caller already knows when tagging: tags to keep, and a lexicon."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ensemble_tagger.engine.batch import Batch, Sentences
from ensemble_tagger.engine.features.spelling import FORM, LOWER, spell, spelling
from ensemble_tagger.engine.jit import Flags
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.errors import DataError, unknown_name
from ensemble_tagger.model.training import NO_TAG, Inventory, Tags, words_and_tags

UserLexicon = Mapping[str, str | Iterable[str]]


class Guidance:
    """Narrows each token's choice of tags. A kept tag outranks the lexicon."""

    def __init__(
        self, inventory: Inventory, sentences: Sentences, known: Tags | None, lexicon: UserLexicon | None
    ):
        self.inventory = inventory
        self.known = None if known is None else words_and_tags(sentences, known)[1]
        lexicon = {} if lexicon is None else lexicon
        if not isinstance(lexicon, Mapping):
            raise DataError("a lexicon maps each word to its tag or tags, as in {'book': ['NOUN', 'VERB']}")
        keys, rows = np.unique(spell(list(lexicon), inventory.language).keys[:, FORM], return_inverse=True)
        self.words = KeyTable(keys)
        self.choices = np.zeros((len(self.words), padded_width(len(inventory.classes))), np.bool_)
        self.choices[0, : len(inventory.classes)] = True
        for row, (word, tags) in zip(rows.tolist(), lexicon.items(), strict=True):
            listed = list(tags) if isinstance(tags, Iterable) and not isinstance(tags, str) else [tags]
            if not listed or not all(isinstance(tag, str) for tag in listed):
                raise DataError(f"the lexicon must give {word!r} a tag or a list of tags, not {tags!r}")
            for tag in listed:
                if tag not in inventory.tag_ids:
                    tag = inventory.language.respell_tags([tag]).get(tag, tag)
                if tag not in inventory.tag_ids:
                    raise DataError(
                        f"the lexicon gives {word!r} an {unknown_name('tag', tag, inventory.classes)}"
                    )
                self.choices[row + 1, inventory.tag_ids[tag]] = True

    def allowed(self, batch: Batch, part: slice) -> Flags:
        """The tags left to each token of a batch made from `sentences[part]`."""
        letters = spelling(batch, self.inventory.language).keys
        exact, lower = self.words.rows(letters[:, FORM]), self.words.rows(letters[:, LOWER])
        # A lower-case entry also covers the word with a capital, where the capital only starts a sentence.
        rows = exact[batch.ids]
        first = batch.offsets[:-1][np.diff(batch.offsets) > 0]
        rows[first] = np.where(rows[first], rows[first], lower[batch.ids[first]])
        allowed: Flags = self.choices[rows]
        if self.known is not None:
            tags = self.inventory.encode_tags(self.known[part])
            kept = np.flatnonzero(tags != NO_TAG)
            allowed[kept] = False
            allowed[kept, tags[kept]] = True
        return allowed

    def restore(self, found: list[list[Any]], instead: float | None = None) -> list[list[Any]]:
        """Put back the kept tags, or `instead` in their places: a tag that training lacked has no id."""
        if self.known is None or set(chain.from_iterable(self.known)) <= {None, *self.inventory.classes}:
            return found
        return [
            [value if kept is None else instead or kept for value, kept in zip(values, given, strict=True)]
            for values, given in zip(found, self.known, strict=True)
        ]
