"""Making the taggers that a config names."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from ensemble_tagger.analysis.tasks import Task
from ensemble_tagger.experiment.config import RunConfig
from ensemble_tagger.language.registry import language_codes, load_language
from ensemble_tagger.model.options import OptionError, option_types
from ensemble_tagger.model.registry import Member, Members, find_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.yaml_file import KeyPath, YamlFile


def make_models(
    document: YamlFile, config: RunConfig, task: Task, shared: Mapping[str, Any]
) -> dict[str, Tagger]:
    """`tagger` and those of `compare`, by name. Each takes the `shared` options that it leaves unset."""
    if isinstance(config.tagger, list):
        message = "'tagger' is one model. List more under 'compare', or as the 'members' of 'type: stacking'"
        raise document.error(("tagger",), message)
    specs: dict[KeyPath, Any] = {("tagger",): config.tagger}
    specs |= {("compare", position): spec for position, spec in enumerate(config.compare)}
    models: dict[str, Tagger] = {}
    for keys, written in specs.items():
        spec = _anchored(written, document.path.parent)
        own = spec if isinstance(spec, dict) else {"type": spec}
        name = own.pop("name", None)
        try:
            model = task.make(spec, **{key: value for key, value in shared.items() if key not in own})
        except OptionError as error:
            raise document.error((*keys, *error.path), str(error)) from error
        with document.blame(*keys, "language"):
            load_language(model.language)
        if name is None:
            name = own["type"] if own["type"] not in models else f"{own['type']}{len(models) + 1}"
        if not isinstance(name, str) or not name or "/" in name or name in models:
            message = f"a tagger cannot be named {name!r}: names are distinct text, without '/'"
            raise document.error((*keys, "name"), message)
        models[name] = model
    return models


def resolved_spec(model: Tagger, shared: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of a model, but for those that it takes from the config or from its ensemble."""
    inherited = {"language": None, "random_state": 0, "n_jobs": -1}

    def tidy(value: Any, defaults: Mapping[str, Any]) -> Any:
        if isinstance(value, list):
            return [tidy(item, inherited) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: item for key, item in value.items() if key not in defaults or item != defaults[key]}
        return {key: tidy(item, inherited) for key, item in own.items()}

    spec: dict[str, Any] = tidy(model.spec(defaults=True), shared)
    return spec


def anchored_language(language: Any, folder: Path) -> Any:
    """A language as `load_language` takes it, with a folder's path counted from the config's."""
    if isinstance(language, dict) and "code" in language:
        return {**language, "code": anchored_language(language["code"], folder)}
    if not isinstance(language, str) or language in language_codes():
        return language
    path = (folder / Path(language).expanduser()).resolve()
    return str(path) if path.exists() or Path(language).name != language else language


def _anchored(spec: Any, folder: Path) -> Any:
    """A copy of a spec in which the options that name files are counted from the config's folder."""
    if isinstance(spec, list):
        return [_anchored(item, folder) for item in spec]
    if not isinstance(spec, dict):
        return spec
    hints = _option_types(spec.get("type"))
    copy = dict(spec)
    for name, value in spec.items():
        if name == "language":
            copy[name] = anchored_language(value, folder)
        elif hints.get(name) in (Member, Members):
            copy[name] = _anchored(value, folder)
        elif isinstance(value, str) and Path in get_args(hints.get(name)):
            copy[name] = str((folder / Path(value).expanduser()).resolve())
        elif isinstance(value, str) and os.PathLike[str] in get_args(hints.get(name)):  # a folder, or a name
            path = (folder / Path(value).expanduser()).resolve()
            copy[name] = str(path) if path.is_dir() else value
    return copy


def _option_types(name: Any) -> Mapping[str, Any]:
    try:
        kind: Any = find_tagger(name)
    except OptionError:
        return {}  # making the tagger reports it, with its line
    return _option_types(kind["type"]) if isinstance(kind, Mapping) else option_types(kind)
