"""A language: what its folder says, checked and ready for use."""

import copy
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from ensemble_tagger.errors import LanguageError, unknown_name
from ensemble_tagger.language.normaliser import Normaliser, lower_case
from ensemble_tagger.language.plugin.lines import Line, split_lines
from ensemble_tagger.language.plugin.morphology import MorphologyReader, word_tags
from ensemble_tagger.language.plugin.python_code import package_of
from ensemble_tagger.language.plugin.rules import RuleReader
from ensemble_tagger.language.plugin.tagset import Blame, Tagsets, is_bound
from ensemble_tagger.language.wx import wx_reader

if TYPE_CHECKING:
    from ensemble_tagger.language.plugin.settings import Settings

Analyser = Callable[[str], Iterable[str]]
"""From a normalised word to the tags that it may have, likeliest first."""
Tokenizer = Callable[[str], list[list[tuple[str, int, int]]]]
"""From text to sentences of (word, start, end)."""

GRAMMAR_FILE = "grammar.cfg"


def _blame_key(keys: Sequence[str | int], message: str) -> LanguageError:
    return LanguageError(f"language.yaml, {'.'.join(map(str, keys))}: {message}")


class Language:
    """Made by `load_language`, and never changed afterwards.

    It keeps the text of its files, so that a saved model depends on no folder.
    """

    def __init__(
        self,
        settings: "Settings | None" = None,
        files: Mapping[str, str] | None = None,
        blame: Blame = _blame_key,
        folder: str = "",
    ) -> None:
        self._settings = settings.model_dump(exclude_defaults=True) if settings else {}
        self._files = dict(files or {})
        given = self._settings.get
        self.code: str = given("code", "und")
        self.name: str = given("name", self.code)
        self.description: str = given("description", "")
        self.abbreviations: frozenset[str] = frozenset(given("abbreviations", ()))
        self.terminators: frozenset[str] = frozenset(given("terminators", ()))
        self.contractions = {form: tuple(words.split()) for form, words in given("contractions", {}).items()}
        self.spaced: tuple[str, ...] = tuple(given("spaced", ()))
        self.shortest_stem: int = given("shortest_stem", 2)
        self.grammar = next(iter(self._texts(GRAMMAR_FILE).values()), None)
        self.wx_alphabet: str = given("wx", "")
        self.script: str | None = None
        self.analyser: Analyser | None = None
        self.tokenizer: Tokenizer | None = None
        self.package: dict[str, str] | None = None
        self._normaliser = Normaliser(given("normalise", {}) | ({" ": ""} if self.spaced else {}))
        self.tagsets = Tagsets(given("tagsets", {}), blame)
        self.default_tagset: str = given("default_tagset", self.tagsets.own_name)
        if self.default_tagset not in self.tagsets:
            raise blame(["default_tagset"], unknown_name("tagset", self.default_tagset, self.tagsets))
        self._read_lists(blame, folder)
        self.key = self._digest()

    def normalise(self, text: str) -> str:
        """The spelling that features see, with case kept. Newlines may separate many words, and are kept."""
        if self.script:
            text = wx_reader(self.wx_alphabet)(text)
        return self._normaliser(text)

    def fold(self, text: str) -> str:
        """The form in which a word of the language's files is looked up."""
        return lower_case(self._normaliser(text))

    @property
    def analyses_words(self) -> bool:
        return bool(self.morphology.stems or self.guess or self.patterns or self.analyser)

    @property
    def rule_text(self) -> str:
        """The rule files as they were written."""
        return "\n".join(self._texts("rules").values())

    def respell_tags(self, tags: Iterable[str]) -> dict[str, str]:
        """Those of a corpus's tags that `ignore_tag_case` corrects, each with the tagset's spelling."""
        if not self._settings.get("ignore_tag_case"):
            return {}
        listed = [tag for tagset in self.tagsets.values() for tag in tagset]
        spellings = {tag.lower(): tag for tag in reversed(listed)}
        return {tag: spellings[tag.lower()] for tag in tags if tag not in listed and tag.lower() in spellings}

    def with_script(self, script: str | None) -> Self:
        """This language, for text in `"wx"` notation or (`None`, `"native"`) in its own script."""
        if script not in (None, "native", "wx"):
            raise LanguageError(unknown_name("script", script, ["native", "wx"]))
        if script == "wx" and not self.wx_alphabet:
            raise LanguageError("the script 'wx' needs a language that has `wx:` in its language.yaml")
        wanted = None if script == "native" else script
        return self if wanted == self.script else self._with(script=wanted)

    def with_code(self, analyser: Analyser | None = None, tokenizer: Tokenizer | None = None) -> Self:
        """This language with a Python analyser, tokenizer or both."""
        analyser, tokenizer = analyser or self.analyser, tokenizer or self.tokenizer
        code = analyser or tokenizer
        return self._with(analyser=analyser, tokenizer=tokenizer, package=package_of(code) if code else None)

    def to_state(self) -> dict[str, Any]:
        if not self._settings:
            return {}
        return {
            "settings": self._settings,
            "files": self._files,
            "script": self.script,
            "package": self.package,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Language) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.key)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Language {self.code}{f' in {self.script}' if self.script else ''}>"

    def _identity(self) -> tuple[object, ...]:
        return self.key, self.analyser, self.tokenizer

    def _with(self, **changes: object) -> Self:
        language = copy.copy(self)
        vars(language).update(changes)
        language.key = language._digest()
        return language

    def _digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_state()).encode()).hexdigest()

    def _texts(self, kind: str) -> dict[str, str]:
        return {name: text for name, text in self._files.items() if name.lower().startswith(kind)}

    def _lines(self, kind: str, folder: str) -> Iterator[Line]:
        for name, text in self._texts(kind).items():
            yield from split_lines(text, folder + name)

    def _read_lists(self, blame: Blame, folder: str) -> None:
        reader = MorphologyReader(self.tagsets, self.fold)

        def read_tag(tag: str, *keys: str | int) -> str:
            return reader.add_tag(tag, lambda message: blame(keys, message))

        self.guess = [read_tag(tag, "guess", at) for at, tag in enumerate(self._settings.get("guess", ()))]
        self.patterns = {
            expression: [read_tag(tag, "patterns", expression) for tag in tags.split()]
            for expression, tags in self._settings.get("patterns", {}).items()
        }
        for expression, tags in self.patterns.items():
            if any(map(is_bound, tags)):
                raise blame(["patterns", expression], "a pattern matches whole words, so no tag may end in -")
        self.morphology = reader.read(self._lines("lexicon", folder), self._lines("affixes", folder))
        self.dictionary = reader.dictionary
        tags = word_tags(self.morphology)
        self.rules = RuleReader(tags, self.fold, tags, subtags=True).read(self._lines("rules", folder))


NO_LANGUAGE = Language()
