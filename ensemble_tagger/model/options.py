"""Options are declared once, as dataclass fields, and behave as scikit-learn's parameters do."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Iterator
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform, get_type_hints

import numpy as np

from ensemble_tagger.errors import ConfigError, unknown_name

KeyPath = tuple[str | int, ...]


class OptionError(ConfigError):
    """A wrong name or value, at `path` within a tagger's spec."""

    def __init__(self, message: str, path: KeyPath = ()) -> None:
        super().__init__(message)
        self.path = path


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
            if hasattr(value, "get_params"):
                yield name, value

    def _set_part(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def check_options(self) -> None:
        for name, value in self.get_params(deep=False).items():
            checked_option(type(self), name, value, strict=True)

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
    """An unfitted copy with the same options."""
    if isinstance(part, Configurable):
        return type(part)(**{name: clone(value) for name, value in part.get_params(deep=False).items()})
    if type(part) in (list, tuple):
        items: Any = part
        return cast(Part, type(items)(map(clone, items)))
    return copy.deepcopy(part) if isinstance(part, dict) or hasattr(part, "get_params") else part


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
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        return _validator(kind, name).validate_python(plain, strict=strict)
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
