"""Cutting text with a plugin's own tokenizer."""

import re

from ensemble_tagger.errors import LanguageError
from ensemble_tagger.language.language import Tokenizer
from ensemble_tagger.language.segment.words import Word, Words

_LINE = re.compile(r"[^\r\n]+(?:\r\n|[\r\n])?")


def own_words(tokenizer: Tokenizer, text: str, by_line: bool) -> Words:
    """What a plugin's tokenizer makes of each line. Whether a line's last sentence ends is left open."""
    found: list[Word] = []
    sentence_starts = []
    for line in _LINE.finditer(text):
        for number, sentence in enumerate(filter(None, tokenizer(line[0]) if line[0].strip() else ())):
            if number and not by_line:
                sentence_starts.append(len(found))
            for word, start, end in sentence:
                if not (word and 0 <= start < end <= len(line[0])):
                    raise LanguageError(
                        f"the language's tokenizer gave {(word, start, end)!r}, which is not in its text"
                    )
                found.append((word, line.start() + start, line.start() + end))
    words = Words.of(text, found)
    words.end_sentences(sentence_starts)
    return words
