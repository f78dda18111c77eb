"""YAML that people write by hand, read safely into a pydantic model, with a line for every mistake."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ensemble_tagger import limits
from ensemble_tagger.errors import ConfigError, DataError, EnsembleTaggerError, unknown_name
from ensemble_tagger.files import read_text

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[str | int, ...]

# Only the parser and composer are used, so nothing in a file can name an object to construct.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_UNTAGGED = {"tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"}
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "True": True, "false": False, "False": False}
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_MISTAKES_SHOWN = 10
_CAUSES = {
    "\t": "YAML is indented with spaces, but this line has a tab",
    "\xa0": "this line has a no-break space (U+00A0) where YAML needs a plain one",
    "```": "the ``` around pasted text is not YAML; remove it",
}
_WORDING = {
    "model_type": "expected `key: value` lines",
    "dict_type": "expected `key: value` lines",
    "list_type": "expected a list",
    "tuple_type": "expected a list",
    "string_type": "expected text",
    "path_type": "expected a file name",
}


class YamlFile:
    """One file's content, and the line that each key and list item stands on.

    Keys are always text. So are `no`, `on`, `12:30` and dates, and so is `1.10` or `null` wherever
    the model wants text. Mistakes are raised as `error_type`.
    """

    def __init__(
        self, path: str | os.PathLike[str], error_type: type[EnsembleTaggerError] = ConfigError
    ) -> None:
        self.path = Path(path)
        self.error_type = error_type
        self._lines: dict[KeyPath, int] = {(): 1}
        self._spellings: dict[KeyPath, str] = {}
        self._expanded_size = 0
        root = self._compose(self._read())
        self.data: Any = {} if root is None else self._convert(root, ())

    def validate(self, model: type[Model], context: Any = None) -> Model:
        """The content as an instance of `model`."""
        while True:
            try:
                return model.model_validate(self.data, context=context)
            except ValidationError as error:
                mistakes = error.errors()
            wanted_text = [self._locate(each["loc"]) for each in mistakes if each["type"] == "string_type"]
            if not sum(self._restore_spelling(keys) for keys in wanted_text):
                raise self.error_type(self._describe(model, mistakes))

    def line(self, *keys: str | int) -> int:
        """The line of a key path such as `"tagger", "members", 2`, or of as much of it as the file has."""
        return self._lines[self._locate(keys)]

    def error(self, keys: Sequence[str | int], message: str) -> EnsembleTaggerError:
        """The error to raise for a mistake found later, at a key path."""
        return self._error_at(self.line(*keys), message)

    @contextmanager
    def blame(
        self, *keys: str | int, only: type[EnsembleTaggerError] = EnsembleTaggerError
    ) -> Iterator[None]:
        """Put the line of a key path before the message of any error that the block raises."""
        try:
            yield
        except only as error:
            error.args = self.error(keys, str(error)).args
            raise

    def _error_at(self, line: int, message: str) -> EnsembleTaggerError:
        return self.error_type(f"{self.path}, line {line}: {message}")

    def _read(self) -> str:
        try:
            text = read_text(self.path, limits.MAX_YAML_CHARACTERS)
        except DataError as error:
            raise self.error_type(str(error)) from error
        if len(text) > limits.MAX_YAML_CHARACTERS:
            raise self._error_at(text.count("\n"), f"YAML may hold {limits.MAX_YAML_CHARACTERS:,} characters")
        return text

    def _compose(self, text: str) -> yaml.Node | None:
        try:
            depth = 0  # measured first, because the composer recurses without a limit
            for event in yaml.parse(text, _LOADER):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                self._check_depth(depth, event.start_mark.line + 1 if event.start_mark else 1)
            root: yaml.Node | None = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, text.find(chr(error.character))) + 1
            raise self._error_at(line, f"YAML cannot hold the character U+{error.character:04X}") from None
        return root

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> EnsembleTaggerError:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        lines = text.split("\n")
        for mark, cause in _CAUSES.items():
            for suspect in (line, line - 1):  # a spoiled key is noticed only on the next line
                if mark in "".join(lines[suspect - 1 : suspect]):
                    return self._error_at(suspect, cause)
        context = ""
        if error.context and error.context_mark:
            context = f" ({error.context} at line {error.context_mark.line + 1})"
        hint = "Check the indentation and the space after each colon; quote text that holds : # [ ] { } * & @"
        return self._error_at(line, f"not valid YAML: {error.problem}{context}. {hint}")

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > limits.MAX_YAML_DEPTH:
            raise self._error_at(line, f"YAML may nest {limits.MAX_YAML_DEPTH} levels deep")

    def _visit(self, node: yaml.Node, depth: int) -> None:
        """Aliases are followed each time that they are used, so every visit counts against the limits."""
        line = node.start_mark.line + 1
        self._check_depth(depth, line)
        self._expanded_size += 10 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if self._expanded_size > limits.MAX_YAML_EXPANDED_CHARACTERS:
            raise self._error_at(line, "the file holds too many values once its aliases (*name) are expanded")
        if node.tag not in _UNTAGGED:
            raise self._error_at(line, f"YAML tags ({node.tag}) are not read. Quote text that starts with !")

    def _convert(self, node: yaml.Node, keys: KeyPath) -> Any:
        self._visit(node, len(keys))
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for name, (line, value) in self._entries(node, len(keys)).items():
                self._lines[(*keys, name)] = line
                mapping[name] = self._convert(value, (*keys, name))
            return mapping
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._lines[(*keys, index)] = item.start_mark.line + 1
            return [self._convert(item, (*keys, index)) for index, item in enumerate(node.value)]
        text: str = node.value
        if getattr(node, "style", None) or not (text in _CONSTANTS or _JSON_NUMBER.fullmatch(text)):
            return text
        if text:
            self._spellings[keys] = text
        return _CONSTANTS[text] if text in _CONSTANTS else json.loads(text)

    def _entries(self, node: yaml.MappingNode, depth: int) -> dict[str, tuple[int, yaml.Node]]:
        """Each key's line and value, including those that `<<: *name` brings in."""
        merged: dict[str, tuple[int, yaml.Node]] = {}
        own: dict[str, tuple[int, yaml.Node]] = {}
        for key, value in node.value:
            self._visit(key, depth)
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self._error_at(line, "a key must be text. Quote it if it starts with [ or {")
            if key.value in own:
                raise self._error_at(line, f"'{key.value}' is already given on line {own[key.value][0]}")
            if key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged |= self._entries(value, depth + 1)
            else:
                own[key.value] = line, value
        return merged | own

    def _locate(self, keys: Sequence[str | int]) -> KeyPath:
        """The part of a path that is in the file; pydantic's paths also name the branches of unions."""
        found: KeyPath = ()
        for key in keys:
            if (*found, key) in self._lines:
                found = (*found, key)
        return found

    def _restore_spelling(self, keys: KeyPath) -> bool:
        if not keys or keys not in self._spellings:
            return False
        parent = self.data
        for key in keys[:-1]:
            parent = parent[key]
        parent[keys[-1]] = self._spellings.pop(keys)
        return True

    def _describe(self, model: type[BaseModel], mistakes: list[ErrorDetails]) -> str:
        """One line a mistake. A union reports each of its branches; the one that got furthest is kept."""
        messages: dict[KeyPath, str] = {}
        for mistake in sorted(mistakes, key=lambda each: not each["type"].endswith("_type")):
            keys = self._locate(mistake["loc"])
            messages[keys] = _word(model, keys, mistake)
        parents = {keys[:end] for keys in messages for end in range(len(keys))}
        deepest = sorted(messages.keys() - parents, key=lambda keys: (self._lines[keys], messages[keys]))
        return "\n".join(str(self.error(keys, messages[keys])) for keys in deepest[:_MISTAKES_SHOWN])


def _word(model: type[BaseModel], keys: KeyPath, mistake: ErrorDetails) -> str:
    place = f"{'.'.join(key for key in keys if isinstance(key, str))}: " if keys else ""
    if mistake["type"] == "extra_forbidden":
        return unknown_name("key", keys[-1], _fields_at(model, keys[:-1]))
    if mistake["type"] == "missing":
        return f"{place}'{mistake['loc'][-1]}' is missing"
    if mistake["type"] == "value_error":
        return f"{place}{mistake['ctx']['error']}"
    found = "nothing" if mistake["input"] is None else f"{mistake['input']!r:.60}"
    expected = _WORDING.get(mistake["type"], mistake["msg"].replace("Input should be", "expected"))
    return f"{place}{expected}, but found {found}"


def _fields_at(annotation: Any, keys: KeyPath) -> Iterator[str]:
    """The keys that a model allows at a path."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            if not keys:
                yield field.alias or name
            elif keys[0] == (field.alias or name):
                yield from _fields_at(field.annotation, keys[1:])
    else:
        is_container = get_origin(annotation) in (list, tuple, dict, Sequence, Mapping)
        for inner in get_args(annotation):
            yield from _fields_at(inner, keys[1:] if is_container else keys)
