"""What `language.yaml` may say, and the form in which a model file keeps a language."""

import math
from typing import Annotated, Literal, Self

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from ensemble_tagger import limits
from ensemble_tagger.errors import LanguageError, unknown_name
from ensemble_tagger.language.normaliser import is_expression
from ensemble_tagger.language.plugin.tagset import UPOS


def check_code(code: str) -> str:
    if not regex.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,34}", code):
        raise LanguageError(
            f"{code!r:.60} is no language code: use Latin letters, digits, - or _, as in 'kha'"
        )
    return code


def check_expression(source: str) -> str:
    # Counted repeats are unrolled when they are compiled, so nested ones multiply.
    repeats = regex.findall(r"(\)\s*)?\{(\d{1,12})[\d,]*\}", source)
    longest = max((int(count) for group, count in repeats if not group), default=1)
    size = len(source) * max(longest, 1) * math.prod(max(int(count), 1) for group, count in repeats if group)
    if size > limits.MAX_EXPRESSION_SIZE:
        raise ValueError("the regular expression is too large once its {n} repeats are written out")
    try:
        regex.compile(f"(?:{source})")
        regex.compile(source)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return source


def _check_spelling(old: str) -> str:
    if not old or "\n" in old:
        raise ValueError("the text to replace must be neither empty nor a line break")
    if is_expression(old):
        check_expression(old[1:-1])
    return old


def _check_terminator(marks: str) -> str:
    if not regex.fullmatch(r"[\p{P}\p{S}\u09f7]{1,10}", marks):
        raise ValueError("a terminator is one to ten punctuation marks or symbols, with no letter or space")
    return marks


def _check_upos(tag: str) -> str:
    if tag not in UPOS:
        raise ValueError(unknown_name("UPOS tag", tag, UPOS))
    return tag


Text = Annotated[str, Field(pattern=r"\S")]
TagName = Annotated[str, Field(pattern=r"^\S+$")]


class TagSettings(BaseModel):
    """A tag's meaning; any other key names a tagset and gives the tag's counterpart there."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str]

    upos: Annotated[str, AfterValidator(_check_upos)] | None = None
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _allow_name_alone(cls, given: object) -> object:
        return {} if given is None else given


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    code: Annotated[str, AfterValidator(check_code)]
    name: str = ""
    description: str = ""
    tagsets: dict[TagName, dict[TagName, TagSettings]] = {}
    default_tagset: str | None = None
    ignore_tag_case: bool = False
    wx: Literal["asm", "ben", "guj", "hin", "kan", "mal", "mar", "nep", "ori", "pan", "tam", "tel"] | None = (
        None
    )
    normalise: dict[
        Annotated[str, AfterValidator(_check_spelling)], Annotated[str, Field(pattern=r"^[^\n]{0,20}$")]
    ] = {}
    abbreviations: list[Text] = []
    terminators: list[Annotated[str, AfterValidator(_check_terminator)]] = []
    contractions: dict[Text, Text] = {}
    spaced: list[Text] = []
    patterns: dict[Annotated[str, AfterValidator(check_expression)], Text] = {}
    guess: list[TagName] = []
    shortest_stem: Annotated[int, Field(ge=1, le=20)] = 2

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_keys(cls, given: object) -> object:
        """A key whose entries are all commented out is as good as absent."""
        return (
            {key: value for key, value in given.items() if value is not None}
            if isinstance(given, dict)
            else given
        )


class Package(BaseModel):
    """Where a language's Python code came from."""

    name: str
    version: str


class State(BaseModel):
    settings: Settings
    files: dict[str, str]
    script: str | None
    package: Package | None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if sum(map(len, self.files.values())) > limits.MAX_LANGUAGE_SIZE:
            raise ValueError(f"its files may hold {limits.MAX_LANGUAGE_SIZE:,} characters")
        return self
