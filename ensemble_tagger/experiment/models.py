"""Making the taggers that a config names."""

import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from ensemble_tagger.corpus.datasets import is_dataset_name
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.experiment.config import RunConfig
from ensemble_tagger.language.registry import language_codes, load_language
from ensemble_tagger.model.options import OptionError, option_types
from ensemble_tagger.model.registry import Member, Members, find_tagger, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.outputs.named import MODEL_SUFFIX
from ensemble_tagger.pipeline.borrowing import Source, Sources
from ensemble_tagger.pipeline.pipeline import Steps
from ensemble_tagger.pipeline.planning import STEPS
from ensemble_tagger.pipeline.ready import READY_MODELS
from ensemble_tagger.yaml_file import KeyPath, YamlFile

_STEP_OPTIONS = {
    name: hint for step in STEPS.values() for name, hint in option_types(pkgutil.resolve_name(step)).items()
}
# For each task, the model that a config means where it names a plain tagger, and the tagger's role in it.
TASKS = {"tag": None, "chunk": ("chunker", "model"), "parse": ("parser", "pos")}


def make_models(document: YamlFile, config: RunConfig, shared: Mapping[str, Any]) -> dict[str, Tagger]:
    """`tagger` and those of `compare`, by name. Each takes the `shared` options that it leaves unset."""
    if config.task not in TASKS:
        raise document.error(("task",), unknown_name("task", config.task, TASKS))
    if config.pipeline is not None and config.task != "tag":
        raise document.error(("pipeline",), "give either 'pipeline' or 'task', not both")
    if isinstance(config.pipeline, dict):
        message = "'pipeline' is 'all', or a list of steps. For its other options, write "
        raise document.error(
            ("pipeline",), message + "'tagger: {type: pipeline, steps: ..., scored_by: ...}'"
        )
    steps = _anchored(config.pipeline, document.path.parent)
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
            model = make_tagger(
                _as_meant(spec, config.task, steps),
                **{key: value for key, value in shared.items() if key not in own},
            )
        except OptionError as error:
            is_step = steps is not None and error.path[:1] == ("steps",)
            place = ("pipeline", *error.path[1:]) if is_step else (*keys, *error.path)
            raise document.error(place, str(error)) from error
        with document.blame(*keys, "language"):
            load_language(model.language)
        if name is None:
            name = own["type"] if own["type"] not in models else f"{own['type']}{len(models) + 1}"
        if not isinstance(name, str) or not name or "/" in name or name in models:
            message = f"a tagger cannot be named {name!r}: names are distinct text, without '/'"
            raise document.error((*keys, "name"), message)
        models[name] = model
    return models


def _as_meant(spec: Any, task: str, steps: Any) -> Any:
    """A plain tagger in its place in the config's pipeline, or in the model for its task."""
    made, role = make_tagger(spec), TASKS[task]
    if made.has_steps:
        if role and made.type_name() != role[0]:
            raise OptionError(f"this is a {made.type_name()}, which is not for the task '{task}'")
        return made
    if steps is not None:
        return {"type": "pipeline", "steps": steps, "tagger": made}
    if role is None:
        return made
    return {"type": role[0]} if spec in ("default", {"type": "default"}) else {"type": role[0], role[1]: made}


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
    if isinstance(spec, str) and spec.endswith(MODEL_SUFFIX):
        return str((folder / Path(spec).expanduser()).resolve())
    if not isinstance(spec, dict):
        return spec
    hints = _STEP_OPTIONS if "writes" in spec else _option_types(spec.get("type"))
    copy = dict(spec)
    for name, value in spec.items():
        if name == "language":
            copy[name] = anchored_language(value, folder)
        elif hints.get(name) in (Member, Members, Steps):
            copy[name] = _anchored(value, folder)
        elif hints.get(name) in (Source, Sources):
            copy[name] = _anchored_source(value, folder)
        elif isinstance(value, str) and Path in get_args(hints.get(name)):
            copy[name] = str((folder / Path(value).expanduser()).resolve())
        elif isinstance(value, str) and os.PathLike[str] in get_args(hints.get(name)):  # a folder, or a name
            path = (folder / Path(value).expanduser()).resolve()
            copy[name] = str(path) if path.is_dir() else value
    return copy


def _anchored_source(source: Any, folder: Path) -> Any:
    """The name of a dataset or a ready model stays, unless a file beside the config has that name."""
    if isinstance(source, list):
        return [_anchored_source(each, folder) for each in source]
    if not isinstance(source, str) or not source:
        return source
    path = (folder / Path(source).expanduser()).resolve()
    is_name = source in READY_MODELS or is_dataset_name(source.partition(":")[0])
    return source if is_name and not path.exists() else str(path)


def _option_types(name: Any) -> Mapping[str, Any]:
    try:
        kind: Any = find_tagger(name)
    except OptionError:
        return {}  # making the tagger reports it, with its line
    return _option_types(kind["type"]) if isinstance(kind, Mapping) else option_types(kind)
