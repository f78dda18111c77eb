"""JSON Schemas for editors, made from the models and option declarations that check the files."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.experiment.config import RunConfig
from ensemble_tagger.experiment.models import TASKS
from ensemble_tagger.language.plugin.settings import Settings
from ensemble_tagger.model.options import OptionError, option_help, option_types
from ensemble_tagger.model.registry import Member, Members, find_tagger, tagger_names
from ensemble_tagger.pipeline.pipeline import Steps
from ensemble_tagger.pipeline.planning import STEPS

_TAGGER = {"$ref": "#/$defs/Tagger"}


class _Generator(GenerateJsonSchema):
    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        """Our unions are told apart by code, and a value may fit the schemas of two of their branches."""
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}


def json_schema(kind: str = "run") -> dict[str, Any]:
    """The schema of a `"run"` config, with every installed backend's options, or of a `"language"` file."""
    if kind not in ("run", "language"):
        raise ConfigError(unknown_name("schema", kind, ["run", "language"]))
    schema = (RunConfig if kind == "run" else Settings).model_json_schema(schema_generator=_Generator)
    if kind == "run":
        schema["properties"]["task"]["enum"] = list(TASKS)
        schema["properties"]["tagger"] |= _TAGGER
        schema["properties"]["compare"]["items"] = _TAGGER
        schema["properties"]["pipeline"] |= _option_schema(Steps)
        specs = filter(None, map(_spec_schema, tagger_names()))
        schema["$defs"]["Tagger"] = {"anyOf": [{"enum": tagger_names()}, *specs]}
    return {"$schema": _Generator.schema_dialect, **schema}


def _spec_schema(name: str) -> dict[str, Any] | None:
    preset: dict[str, Any] = {}
    try:
        kind: Any = find_tagger(name)
        while isinstance(kind, Mapping):
            preset = {**kind, **preset}
            kind = find_tagger(kind["type"])
    except OptionError:
        return None  # one broken package must not take the schema from the rest
    properties: dict[str, Any] = {"type": {"const": name}, "name": {"type": "string"}}
    for option, hint in option_types(kind).items():
        default = preset.get(option, kind.__dataclass_fields__[option].default)
        properties[option] = _option_schema(hint) | {"description": option_help(kind).get(option, "")}
        if isinstance(default, str | int | float):
            properties[option]["default"] = default
    return {
        "description": (kind.__doc__ or "").partition("\n")[0],
        "type": "object",
        "properties": properties,
        "required": ["type"],
        "additionalProperties": False,
    }


def _option_schema(hint: Any) -> dict[str, Any]:
    if hint == Steps:
        kinds = [pkgutil.resolve_name(target) for target in STEPS.values()]
        options = {name: _option_schema(each) for kind in kinds for name, each in option_types(kind).items()}
        options["reads"] = {"type": ["array", "string", "null"], "items": {"type": "string"}}
        step = {"properties": options, "required": ["writes"], "additionalProperties": False}
        return {"type": ["string", "array", "null"], "items": {"type": ["string", "object"], **step}}
    if hint == Members:
        return {"type": "array", "items": _TAGGER, "minItems": 1}
    if hint == Member:
        return {"anyOf": [_TAGGER, {"type": "null"}]}
    try:
        return TypeAdapter(hint).json_schema()
    except PydanticUserError:
        return {}  # a Python object, which YAML cannot give
