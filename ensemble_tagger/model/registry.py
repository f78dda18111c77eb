"""Taggers by name: from a spec, as in YAML, and back."""

import functools
import os
import pkgutil
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Annotated, Any

import numpy as np

from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.options import OptionError, checked_option, clone, option_types
from ensemble_tagger.model.tagger import Tagger

# Option types that hold other taggers. In a spec they hold those taggers' specs.
Member = Annotated[Any, "a tagger"]
Members = Annotated[Any, "a list of taggers, each with a name or without"]

Spec = str | Mapping[str, Any] | Tagger

# Each name stands for a Tagger class or, for a preset, a spec. Modules are imported on first use.
_registered: dict[str, Any] = {
    "baum_welch": "ensemble_tagger.backends.hmm.baum_welch:BaumWelchTagger",
    "bigru": "ensemble_tagger.backends.neural.bigru:BiGRUTagger",
    "brill": "ensemble_tagger.backends.rules.brill:BrillTagger",
    "crf": "ensemble_tagger.backends.linear.crf:CRFTagger",
    "encoder": "ensemble_tagger.backends.neural.encoder:EncoderTagger",
    "hmm": "ensemble_tagger.backends.hmm.tagger:HMMTagger",
    "maxent": "ensemble_tagger.backends.linear.maxent:MaxEntTagger",
    "mlp": "ensemble_tagger.backends.linear.mlp:MLPTagger",
    "ngram": "ensemble_tagger.backends.hmm.ngram:NGramTagger",
    "rules": "ensemble_tagger.backends.rules.tagger:RuleTagger",
    "subwords": "ensemble_tagger.backends.neural.subwords:SubwordTagger",
    "svm": "ensemble_tagger.backends.linear.svm:SVMTagger",
    "tree": "ensemble_tagger.backends.linear.tree:TreeTagger",
    "hybrid": "ensemble_tagger.ensemble.hybrid:HybridTagger",
    "self_training": "ensemble_tagger.ensemble.self_training:SelfTrainingTagger",
    "stacking": "ensemble_tagger.ensemble.stacking:StackingTagger",
    "chunker": "ensemble_tagger.pipeline.chunker:Chunker",
    "parser": "ensemble_tagger.pipeline.syntax.dependencies:DependencyParser",
    "specialised_hmm": "ensemble_tagger.backends.hmm.specialised:SpecialisedHMM",
    "voting": "ensemble_tagger.ensemble.voting:VotingTagger",
    "accurate": "ensemble_tagger.ensemble.presets:ACCURATE",
    "balanced": "ensemble_tagger.ensemble.presets:BALANCED",
    "default": "ensemble_tagger.ensemble.presets:DEFAULT",
    "fast": "ensemble_tagger.ensemble.presets:FAST",
}


@functools.cache
def _installed() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="ensemble_tagger.taggers")}


def register_tagger(name: str, tagger: type[Tagger] | Mapping[str, Any]) -> None:
    """Make a backend class, or a preset's spec, available by name in this process."""
    if isinstance(_registered.get(name), str):
        raise ConfigError(f"the tagger name {name!r} is taken")
    _registered[name] = tagger


def tagger_names() -> list[str]:
    return sorted({*_registered, *_installed()})


def find_tagger(name: str) -> type[Tagger] | Mapping[str, Any]:
    """The class of a backend or combiner, or the spec of a preset."""
    target = (_registered.get(name) or _installed().get(name)) if isinstance(name, str) else None
    if target is None:
        raise OptionError(unknown_name("tagger", name, tagger_names()))
    try:
        found = pkgutil.resolve_name(target) if isinstance(target, str) else target
    except Exception as error:  # a broken package of someone else's
        raise OptionError(f"the tagger {name!r} ({target}) cannot be loaded: {error}") from error
    if not (isinstance(found, Mapping) or (isinstance(found, type) and issubclass(found, Tagger))):
        raise OptionError(f"the tagger {name!r} ({target}) is not a subclass of ensemble_tagger.Tagger")
    return found


def name_of(kind: type[Tagger]) -> str | None:
    """The name that a class is registered under."""
    path = f"{kind.__module__}:{kind.__qualname__}"
    for name, target in _registered.items():
        if target in (kind, path):
            return name
    package = path.partition(":")[0].partition(".")[0]
    ours = (name for name, target in _installed().items() if target.startswith(package))
    return next((name for name in ours if find_tagger(name) is kind), None)


def make_tagger(spec: Spec = "default", **options: Any) -> Tagger:
    """Make an unfitted tagger from a name, or from a dict of its `type` and options.

    >>> make_tagger({"type": "hmm", "order": 2}, n_jobs=1)
    HMMTagger(n_jobs=1, order=2)
    """
    if isinstance(spec, Tagger):
        return clone(spec).set_params(**options)
    if not isinstance(spec, str) and not (isinstance(spec, Mapping) and "type" in spec):
        raise OptionError("a tagger is given by its name, or by a mapping that has a 'type'")
    options = {**({"type": spec} if isinstance(spec, str) else spec), **options}
    with _within(*() if isinstance(spec, str) else ("type",)):
        kind = find_tagger(options.pop("type"))
    if isinstance(kind, Mapping):
        return make_tagger({**kind, **options})
    for name, value in options.items():
        options[name] = checked_option(kind, name, value)
        with _within(name):
            if option_types(kind)[name] == Members:
                options[name] = named_members(value, option_types(kind))
            elif option_types(kind)[name] == Member and value is not None:
                options[name] = make_tagger(value)
    tagger = kind(**options)
    tagger.check_options()
    return tagger


def named_members(members: Any, taken: Container[str] = ()) -> list[tuple[str, Tagger]]:
    """Name each member: by its own name, or else its type's, numbered if that repeats or is `taken`."""
    if not isinstance(members, list | tuple) or not members:
        raise OptionError("members must be a list of at least one tagger")
    named: dict[str, Tagger] = {}
    unnamed: Counter[str] = Counter()
    for position, member in enumerate(members):
        with _within(position):
            name = None
            if isinstance(member, tuple | list) and len(member) == 2:
                name, member = member
            elif isinstance(member, Mapping):
                member = dict(member)
                name = member.pop("name", None)
            tagger = member if isinstance(member, Tagger) else make_tagger(member)
            if name is None:
                kind = (
                    _type_name(tagger)
                    if member is tagger
                    else member
                    if isinstance(member, str)
                    else member["type"]
                )
                unnamed[kind] += 1
                name = kind if unnamed[kind] == 1 and kind not in taken else f"{kind}{unnamed[kind]}"
            if not isinstance(name, str) or not name or "__" in name or name in named:
                raise OptionError(f"a member cannot be named {name!r}: names are distinct text, without '__'")
            named[name] = tagger
    return list(named.items())


def spec_of(tagger: Tagger, defaults: bool = False) -> dict[str, Any]:
    spec: dict[str, Any] = {"type": _type_name(tagger)}
    for name, value in tagger.get_params(deep=False).items():
        hint = option_types(type(tagger))[name]
        if hint == Members and value:
            spec[name] = [
                {"name": key, **spec_of(member, defaults)}
                for key, member in named_members(value, option_types(type(tagger)))
            ]
        elif hint == Member and value is not None:
            spec[name] = spec_of(make_tagger(value), defaults)
        elif defaults or _plain(value) != tagger.__dataclass_fields__[name].default:
            spec[name] = _plain(value)
    return spec


def _type_name(tagger: Tagger) -> str:
    return name_of(type(tagger)) or type(tagger).__name__


def _plain(value: Any) -> Any:
    if isinstance(value, Language):
        return value.code
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


@contextmanager
def _within(*path: str | int) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        error.path = (*path, *error.path)
        raise
