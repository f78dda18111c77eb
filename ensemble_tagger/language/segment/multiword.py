"""Tokens that are written as one and tagged as several words, such as French `du` for `de le`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

import regex

from ensemble_tagger.language.segment.atoms import visible

_LONGEST_ENDING = 12
_SHORTEST_STEM = 2
_WHOLE = ""
_slips = regex.compile(r"[\p{Terminal_Punctuation}\s]").findall  # in words whose token has none


def form_key(form: str) -> str:
    """The form as it is looked up. Turkish İ is the one capital whose small letter would be longer."""
    return visible(form).replace("İ", "i").replace("’", "'").lower()


@dataclass(frozen=True)
class Multiwords:
    """How tokens come apart: by their ending, unless the whole form is listed as an exception.

    A rewrite is `old ending<TAB>new ending<TAB>next word...`; an empty one leaves the token whole.
    """

    forms: dict[str, str]
    endings: dict[str, str]

    @classmethod
    def learn(cls, tokens: Mapping[tuple[str, tuple[str, ...]], int]) -> "Multiwords":
        """Learn from counts of (token as written, its words)."""
        if all(len(words) == 1 for _, words in tokens):
            return cls({}, {})
        rewrites: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (form, words), count in tokens.items():
            if len(words) > 1 and not set(_slips("".join(words))) <= set(form):
                continue
            key = form_key(form).replace("\t", " ")
            rewrites[key][_rewrite(key, words)] += count
        usual = {key: counts.most_common(1)[0][0] for key, counts in rewrites.items()}
        guesser = cls({}, _learn_endings(usual))
        return cls(
            {key: rewrite for key, rewrite in usual.items() if guesser._guess(key) != rewrite},
            guesser.endings,
        )

    def __bool__(self) -> bool:
        return bool(self.forms or self.endings)

    @staticmethod
    def is_rewrite(ending: str, rewrite: str) -> bool:
        """Whether a saved rewrite fits the form or ending that it is saved for, and gives several words."""
        old, *words = rewrite.split("\t")
        return rewrite == _WHOLE or (len(words) > 1 and ending.endswith(old))

    @cached_property
    def _last_letters(self) -> frozenset[str]:
        return frozenset(ending[-2:] for ending in self.endings)

    def _guess(self, key: str) -> str:
        if key[-2:] in self._last_letters or key[-1:] in self._last_letters:
            for start in range(max(_SHORTEST_STEM, len(key) - _LONGEST_ENDING), len(key)):
                if key[start:] in self.endings:
                    return self.endings[key[start:]]
        return _WHOLE

    def words(self, token: str) -> Sequence[str]:
        """The words of a token that has several, else none."""
        key = form_key(token)
        rewrite = self.forms[key] if key in self.forms else self._guess(key)
        if rewrite == _WHOLE:
            return ()
        old, *words = rewrite.split("\t")
        words[0] = visible(token)[: len(key) - len(old)] + words[0]
        return words


def _rewrite(key: str, words: Sequence[str]) -> str:
    if len(words) == 1:
        return _WHOLE
    first, *rest = map(form_key, words)
    stem = len(commonprefix([key, first]))  # noqa: RUF071 (letters are what we compare)
    return "\t".join([key[stem:], first[stem:], *rest])


def _learn_endings(usual: Mapping[str, str]) -> dict[str, str]:
    """Find the endings after which most word types are rewritten alike, and the exceptions to those."""
    decisions: dict[str, str] = {}
    guesses = dict.fromkeys(usual, _WHOLE)
    for length in range(1, _LONGEST_ENDING + 1):
        groups = defaultdict(list)
        for key in usual:
            if len(key) >= length + _SHORTEST_STEM:
                groups[key[-length:]].append(key)
        for ending, keys in groups.items():
            if len(keys) < 2 or not any(usual[key] != guesses[key] for key in keys):
                continue
            counts = Counter(usual[key] for key in keys)
            fitting = [rewrite for rewrite in counts if ending.endswith(rewrite.partition("\t")[0])]
            best = max(fitting, key=counts.__getitem__, default=_WHOLE)
            if counts[best] - counts[guesses[keys[0]]] >= 2 and counts[best] >= counts[_WHOLE]:
                decisions[ending] = best
                guesses.update(dict.fromkeys(keys, best))
    return decisions
