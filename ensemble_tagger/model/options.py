"""Options are declared once, as dataclass fields, and behave as scikit-learn's parameters do."""

import copy
import dataclasses
import functools
import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform, get_type_hints

import numpy as np

from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.language import Language

KeyPath = tuple[str | int, ...]


class OptionError(ConfigError):
    """A wrong name or value, at `path` within a tagger's spec."""

    def __init__(self, message: str, path: KeyPath = ()) -> None:
        super().__init__(message)
        self.path = path


@contextmanager
def within(*path: str | int) -> Iterator[None]:
    """Say where in a spec a wrong option is."""
    try:
        yield
    except OptionError as error:
        error.path = (*path, *error.path)
        raise


@dataclass_transform(eq_default=False, field_specifiers=(dataclasses.field,))
class Configurable:
    """Each subclass is a dataclass: its constructor only stores options, and fitted state ends in `_`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, eq=False, repr=False)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        for name, part in self._parts() if deep else ():
            params[name] = part
            params.update({f"{name}__{key}": value for key, value in part.get_params().items()})
        return params

    def set_params(self, **params: Any) -> Self:
        # Whole parts are replaced before their own options are set.
        for key in sorted(params, key=lambda key: (key.count("__"), key not in self.__dataclass_fields__)):
            name, _, inner = key.partition("__")
            parts = dict(self._parts())
            if inner and name in parts:
                parts[name].set_params(**{inner: params[key]})
                self._set_part(name, parts[name])
            elif not inner and (name in self.__dataclass_fields__ or name in parts):
                self._set_part(name, params[key])
            else:
                raise OptionError(unknown_name("option", key, self.get_params()), (key,))
        return self

    def _parts(self) -> Iterator[tuple[str, Any]]:
        """The named parts that have options of their own."""
        for name, value in self.get_params(deep=False).items():
            if hasattr(value, "get_params") and not _is_loaded(value):
                yield name, value

    def _set_part(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def check_options(self) -> None:
        for name, value in self.get_params(deep=False).items():
            checked_option(type(self), name, value, strict=True)

    def options(self, defaults: bool = False) -> dict[str, Any]:
        """As plain data: those that were set or, with `defaults`, all."""
        fields, found = self.__dataclass_fields__, {}
        for name, value in self.get_params(deep=False).items():
            if defaults or plain(value) != plain(fields[name].default):
                found[name] = plain(value, defaults)
        return found

    def __repr__(self) -> str:
        changed = (
            f"{field.name}={getattr(self, field.name)!r}"
            for field in dataclasses.fields(self)
            if repr(getattr(self, field.name)) != repr(field.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        return clone(self)


Part = TypeVar("Part")

_option_types: dict[type, dict[str, Any]] = {}


def clone(part: Part) -> Part:
    """An unfitted copy with the same options. A loaded model among them is kept as it is."""
    if isinstance(part, Configurable):
        return type(part)(**{name: _copied(value) for name, value in part.get_params(deep=False).items()})
    return copy.deepcopy(part) if hasattr(part, "get_params") else part


def _is_loaded(value: Any) -> bool:
    return bool(getattr(value, "loaded_from_", None))


def _copied(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return value if _is_loaded(value) else clone(value)


def plain(value: Any, defaults: bool = False) -> Any:
    """An option's value as YAML would give it."""
    if isinstance(value, Language):
        return value.code
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple | list):
        return [plain(item, defaults) for item in value]
    if isinstance(value, Mapping):
        return {key: plain(item, defaults) for key, item in value.items()}
    if isinstance(value, Configurable):
        return cast(Any, value).loaded_from_ if _is_loaded(value) else cast(Any, value).spec(defaults)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def option_types(kind: Any) -> dict[str, Any]:
    if kind not in _option_types:
        hints = get_type_hints(kind, include_extras=True)
        _option_types[kind] = {field.name: hints[field.name] for field in dataclasses.fields(kind)}
    return _option_types[kind]


def checked_option(kind: Any, name: str, value: Any, strict: bool = False) -> Any:
    """The value as the option's declared type. Unless `strict`, text such as YAML's `1e-3` is converted."""
    if name not in option_types(kind):
        raise OptionError(unknown_name("option", name, option_types(kind)), (name,))
    default = kind.__dataclass_fields__[name].default
    if option_types(kind)[name] is Any or (type(value) is type(default) and value == default):
        return value
    from pydantic import ValidationError

    try:
        given = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        return _validator(kind, name).validate_python(given, strict=strict)
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise OptionError(
            f"option '{name}' cannot be {value!r}: {reason[0].lower()}{reason[1:]}", (name,)
        ) from None


@functools.cache
def _validator(kind: Any, name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(
        option_types(kind)[name], config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    )


def option_help(kind: type) -> dict[str, str]:
    """What the class docstrings say of each option, in lines of the form `name: text`."""
    lines = (
        line.partition(": ")
        for base in reversed(kind.__mro__)
        for line in inspect.cleandoc(base.__doc__ or "").split("\n")
    )
    return {name.strip(): text for name, _, text in lines if name.strip() in option_types(kind)}
