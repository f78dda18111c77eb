"""What each column of a file holds: by its heading, or else by its cells."""

from collections.abc import Sequence
from itertools import pairwise

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect.shapes import is_mostly, is_span_column, is_tag_column

Roles = dict[str, int]

# Each role's headings, the likeliest first, as `heading_key` spells them.
_HEADINGS = {
    "word": ("word", "token", "form", "wordform", "words", "tokens", "text"),
    "tag": ("tag", "pos", "postag", "upos", "xpos", "partofspeech", "tags", "postags", "label", "category"),
    "layer": (
        "lemma",
        "feats",
        "ner",
        "nertag",
        "nertags",
        "entity",
        "chunk",
        "chunktag",
        "chunks",
        "bio",
        "iob",
    ),
    "sentence": (
        *("sentenceid", "sentid", "sentenceno", "sentencenumber", "sentencenum", "sentno", "sentenceindex"),
        *("sentence", "sent", "sid"),
    ),
}


def heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading[:100].lower()))


def roles_by_heading(row: list[str]) -> Roles:
    headings = row[: limits.MAX_TABLE_COLUMNS]
    roles = _matches(list(map(heading_key, headings)))
    # Failing that, "Khasi word" and "BIS tag" go by their second word.
    seconds = [
        heading_key(parts[1]) if len(parts := heading.strip().split(" ")) == 2 else "" for heading in headings
    ]
    return {role: index for role, index in _matches(seconds).items() if index not in roles.values()} | roles


def _matches(keys: list[str]) -> Roles:
    found = {role: [keys.index(name) for name in names if name in keys] for role, names in _HEADINGS.items()}
    return {role: indices[0] for role, indices in found.items() if indices}


def roles_by_cells(columns: Sequence[Sequence[str]]) -> Roles:
    """The words come after any ids and numbers, and the tags are the first later column that looks it."""
    roles: Roles = {}
    word = 0
    for index, (cells, following) in enumerate(pairwise(columns[:-1])):
        filled = [cell for cell in cells if cell]
        has_digits = is_mostly((any(map(str.isdigit, cell)) for cell in filled), 0.9)
        is_id = has_digits and not is_tag_column(following, cells)
        if is_id and is_mostly((after in (before, "") for before, after in pairwise(cells)), 0.3):
            roles["sentence"] = index
        elif _counts_words(cells):
            roles["position"] = index
        elif filled and not (is_id and len(filled) > 1):
            break
        word = index + 1
    later = range(word + 1, len(columns))
    tags = [index for index in later if is_tag_column(columns[index], columns[word])]
    plain = [index for index in tags if not is_span_column(columns[index])]
    if not plain and len(later) > 1:  # a column that waits for its tags, beside lemmas, say
        plain = [index for index in later if set(columns[index]) == {"_"}][:1]
    is_next_plain = len(later) > 1 and not is_span_column(columns[word + 1])
    return roles | {"word": word, "tag": next(iter(plain or [word + 1] * is_next_plain or tags), word + 1)}


def _counts_words(cells: Sequence[str]) -> bool:
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 8 else -9 for cell in cells]
    steps = (after in (before + 1, numbers[0]) and after >= 0 for before, after in pairwise(numbers))
    return len(set(numbers)) > 1 and numbers[0] in (0, 1) and is_mostly(steps, 0.8)
