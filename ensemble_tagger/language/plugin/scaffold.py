"""Writes a new language folder that already works, empty or with what a corpus shows."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import regex

from ensemble_tagger import limits
from ensemble_tagger.errors import LanguageError
from ensemble_tagger.language.language import NO_LANGUAGE
from ensemble_tagger.language.plugin.folder import SETTINGS_FILE, read_folder
from ensemble_tagger.language.plugin.lines import quote
from ensemble_tagger.language.plugin.settings import check_code
from ensemble_tagger.language.plugin.tagset import UPOS

Lexicon = dict[str, Counter[str]]

_LONGEST_SUFFIX = 5
_FEWEST_WORDS = 3  # with a suffix, for it to be listed
_SHORTEST_STEM = 2
_PER_LINE = 10
_FEWEST_USES = 5  # of a word with a tag, for the lexicon to list the two
_USUAL_GUESS = ["NOUN", "VERB", "ADJ", "PROPN"]
_EXAMPLE_TAGS = [*_USUAL_GUESS, "PRON", "DET"]
_PATTERNS = {r"\d+([.,:/-]\d+)*": "NUM", r"\p{P}+": "PUNCT"}

_SETTINGS = """\
code: {code}
name: {name}

{tagsets}

# The tags that an unlisted word may have, likeliest first.
guess: {guess}

# Regular expressions for whole words, each with its tags.
patterns:{patterns}

# Spellings to treat as one, such as `ï: i`.
normalise: {{}}

# For raw text: tokens that keep their full stop, and forms to split, such as `ban: ba n`.
abbreviations: []
contractions: {{}}

# Marks that end a sentence, beside Unicode's, such as ["::"].
terminators: []
"""
_UPOS_ONLY = """\
# With no `tagsets`, the tags are those of UPOS. To use your own:
# tagsets:
#   school:
#     N: {upos: NOUN, description: common noun}"""
_LEXICON = """\
# A word with its tags, likeliest first; or a tag, a colon, and many words.
#   book {NOUN} {VERB}
#   {PRON}: i you she he we they
# An irregular form names its lemma.
#   went {VERB} = go
"""
_RARE_WORDS = """\
# The rest of the corpus's words. To tag by `rules` with no training, rename this file lexicon-rare.txt.
# Do not train on the same corpus with it: the tagger would learn that the lexicon knows every word, and
# do worse on new text, while cross-validation would flatter it.
"""
_AFFIXES = """\
# The tags of the base, a colon, its affixes, and the tag of the result.
#   {NOUN}: -s -y>ies -> {NOUN}.plural
#   {ADJ}: un- derived
#   drop e before e i
"""
_RULES = """\
# Context rules, applied in order.
#   select {VERB} if tag[-1] is {PRON}
#   remove {VERB} if tag[-1] is {DET} or {ADJ}
#   change {NOUN} to {PROPN} if source is guess and shape is capital and tag[-1] is not START
"""


def scaffold(code: str, folder: Path, name: str = "", tagged: Iterable[tuple[str, str | None]] = ()) -> None:
    """Make `folder`, seeded with the words, tags and suffixes of `tagged`. Nothing is overwritten."""
    check_code(code)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LanguageError(f"{folder} already exists; choose another place with --out")
    lexicon: Lexicon = defaultdict(Counter)
    for (word, tag), count in Counter(tagged).items():
        if tag and 0 < len(folded := NO_LANGUAGE.fold(word)) <= limits.MAX_ANALYSED_LENGTH:
            lexicon[folded][tag] += count
    # Unlisted words resemble rare ones, so tags are ranked by their distinct words.
    tags = Counter(tag for counts in lexicon.values() for tag in counts)
    for tag in tags:
        if tag.split() != [tag]:
            raise LanguageError(f"a language's tags hold no spaces, but the corpus has the tag {tag!r:.60}")
    stem = next((f"{tag}.stem-" for tag, _ in tags.most_common() if "." not in tag), None)
    own_tags = [] if tags.keys() <= UPOS.keys() else [quote(tag) for tag, _ in tags.most_common()]
    examples = dict(zip(_EXAMPLE_TAGS, cycle(own_tags or _EXAMPLE_TAGS)))
    suffixes = _suffix_lines(lexicon, stem, tags.most_common(1)[0][0]) if stem else ""
    files = {
        SETTINGS_FILE: _settings(code, name, lexicon, tags, stem),
        "lexicon.txt": _LEXICON.format(**examples) + _entries(lexicon, common=True),
        "affixes.txt": _AFFIXES.format(**examples) + suffixes,
        "rules.txt": _RULES.format(**examples),
    }
    if rare := _entries(lexicon, common=False):
        files["rare-words.txt"] = _RARE_WORDS + rare
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".draft-") as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        for file, text in files.items():
            (draft / file).write_text(text, encoding="utf-8")
        read_folder(draft)
        folder.mkdir(exist_ok=True)
        for file in files:
            (draft / file).rename(folder / file)


def _settings(code: str, name: str, lexicon: Lexicon, tags: Counter[str], stem: str | None) -> str:
    guess = [tag for tag, words in tags.most_common(5) if words * 20 >= tags.total()] or [*tags][:1]
    guess += [stem] if stem else []
    patterns = dict(_PATTERNS) if tags.keys() <= UPOS.keys() else {}
    meanings = {tag: tag if tag in UPOS else "X" for tag in sorted(tags)}
    tagsets = _UPOS_ONLY
    if not patterns:
        for pattern, upos in _PATTERNS.items():
            matching = (counts for word, counts in lexicon.items() if regex.fullmatch(pattern, word))
            for tag, _ in sum(matching, Counter[str]()).most_common(1):
                patterns[pattern], meanings[tag] = tag, upos
        tagsets = "# Replace each X with the tag's UPOS, and describe it.\ntagsets:\n  corpus:" + "".join(
            f'\n    {_yaml(tag)}: {{upos: {upos}, description: ""}}' for tag, upos in meanings.items()
        )
    return _SETTINGS.format(
        code=_yaml(code),
        name=_yaml(name or code),
        tagsets=tagsets,
        guess=f"[{', '.join(map(_yaml, guess or _USUAL_GUESS))}]",
        patterns="".join(f"\n  '{pattern}': {_yaml(tag)}" for pattern, tag in patterns.items()) or " {}",
    )


def _yaml(text: str) -> str:
    return text if regex.fullmatch(r"\p{L}[\w.-]*", text) else json.dumps(text, ensure_ascii=False)


def _entries(lexicon: Lexicon, common: bool) -> str:
    lines = []
    for word, counts in sorted(lexicon.items()):
        if tags := [tag for tag, uses in counts.most_common() if (uses >= _FEWEST_USES) == common]:
            lines.append(" ".join(map(quote, [word, *tags])) + "\n")
    return "".join(lines)


def _suffix_lines(lexicon: Lexicon, stem: str, usual: str) -> str:
    """The endings whose words mostly have another tag than a shorter ending would give them."""
    endings: Lexicon = defaultdict(Counter)
    for word, counts in lexicon.items():
        for length in range(1, min(_LONGEST_SUFFIX, len(word) - _SHORTEST_STEM) + 1):
            endings[word[-length:]][counts.most_common(1)[0][0]] += 1
    given, suffixes = {"": usual}, defaultdict(list)
    for ending in sorted(endings, key=lambda ending: (len(ending), ending)):
        [(tag, words)] = endings[ending].most_common(1)
        inherited = given[ending] = given[ending[1:]]
        if words - endings[ending][inherited] >= _FEWEST_WORDS and regex.fullmatch(r"\w+", ending):
            given[ending] = tag
            suffixes[tag].append(f"-{ending}")
    lines = [f"\n# Endings learned from the corpus. {stem} stands for any stem that is not listed.\n"]
    base = stem if quote(stem[:-1]) == stem[:-1] else quote(stem)  # its hyphen alone needs no quotes
    for tag, forms in sorted(suffixes.items()):
        for start in range(0, len(forms), _PER_LINE):
            result = quote(tag, frozenset({"listed", "->", "→"}))
            lines.append(f"{base}: {' '.join(forms[start : start + _PER_LINE])} -> {result}\n")
    return "".join(lines)
