"""What a caller already knows when tagging: tags to keep, and a lexicon."""

from collections.abc import Iterable, Mapping

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import FORM, LOWER, spell, spelling
from ensemble_tagger.engine.jit import Flags, Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.errors import DataError, unknown_name
from ensemble_tagger.model.inventory import NO_TAG, Inventory

UserLexicon = Mapping[str, str | Iterable[str]]


class Guidance:
    """Narrows each token's choice of tags. A kept tag outranks the lexicon."""

    def __init__(self, inventory: Inventory, lexicon: UserLexicon | None):
        self.inventory = inventory
        lexicon = {} if lexicon is None else lexicon
        if not isinstance(lexicon, Mapping):
            raise DataError("a lexicon maps each word to its tag or tags, as in {'book': ['NOUN', 'VERB']}")
        keys, rows = np.unique(spell(list(lexicon), inventory.language).keys[:, FORM], return_inverse=True)
        self.words = KeyTable(keys)
        self.choices = np.zeros((len(self.words), padded_width(len(inventory.classes))), np.bool_)
        choices = self.choices[:, : len(inventory.classes)]
        choices[0] = True
        for row, (word, tags) in zip(rows.tolist(), lexicon.items(), strict=True):
            listed = list(tags) if isinstance(tags, Iterable) and not isinstance(tags, str) else [tags]
            if not listed or not all(isinstance(tag, str) for tag in listed):
                raise DataError(f"the lexicon must give {word!r} a tag or a list of tags, not {tags!r}")
            numbers = inventory.label_ids(listed)
            if NO_TAG in numbers:
                wrong = unknown_name("tag", listed[numbers.argmin()], inventory.labels.names)
                raise DataError(f"the lexicon gives {word!r} an {wrong}")
            choices[row + 1] |= inventory.labels.meanings(numbers).any(axis=0)

    def allowed(self, batch: Batch) -> Flags:
        """The classes left to each token."""
        rows = self._entries(batch.typed)
        if batch.typed is not batch:
            rows = np.where(rows, rows, self._entries(batch))
        allowed: Flags = self.choices[rows]
        if kept := batch.kept.get(self.inventory.layer):
            numbers = self.inventory.label_ids(kept.names)[kept.ids]
            known = np.flatnonzero(numbers != NO_TAG)  # a tag that training lacked guides nothing
            allowed[known, : len(self.inventory.classes)] = self.inventory.labels.meanings(numbers[known])
        return allowed

    def _entries(self, batch: Batch) -> Ints:
        letters = spelling(batch, self.inventory.language).keys
        exact, lower = self.words.rows(letters[:, FORM]), self.words.rows(letters[:, LOWER])
        # A lower-case entry also covers the word with a capital, where the capital only starts a sentence.
        rows: Ints = exact[batch.ids]
        first = batch.offsets[:-1][np.diff(batch.offsets) > 0]
        rows[first] = np.where(rows[first], rows[first], lower[batch.ids[first]])
        return rows
