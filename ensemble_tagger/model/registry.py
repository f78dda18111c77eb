"""Taggers by name: from a spec, as in YAML, and back."""

from collections import Counter
from collections.abc import Callable, Container, Mapping
from typing import Annotated, Any

from ensemble_tagger.model.names import TAGGERS
from ensemble_tagger.model.options import OptionError, checked_option, clone, option_types, within
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.outputs.named import MODEL_SUFFIX

# Option types that hold other taggers. In a spec they hold those taggers' specs.
Member = Annotated[Any, "a tagger"]
Members = Annotated[Any, "a list of taggers, each with a name or without"]

Spec = str | Mapping[str, Any] | Tagger


def register_tagger(name: str, tagger: type[Tagger] | Mapping[str, Any]) -> None:
    """Make a backend class, or a preset's spec, available by name in this process."""
    TAGGERS.register(name, tagger)


def tagger_names() -> list[str]:
    return TAGGERS.names()


def find_tagger(name: str) -> type[Tagger] | Mapping[str, Any]:
    """The class of a backend or combiner, or the spec of a preset."""
    found = TAGGERS.find(name)
    if not (isinstance(found, Mapping) or (isinstance(found, type) and issubclass(found, Tagger))):
        raise OptionError(f"the tagger {name!r} is not a subclass of ensemble_tagger.Tagger")
    return found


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
    with within(*() if isinstance(spec, str) else ("type",)):
        kind = find_tagger(options.pop("type"))
    if isinstance(kind, Mapping):
        return make_tagger({**kind, **options})
    for name, value in options.items():
        options[name] = checked_option(kind, name, value)
        with within(name):
            if option_types(kind)[name] == Members:
                options[name] = named_members(value, option_types(kind))
            elif option_types(kind)[name] == Member and value is not None:
                options[name] = as_member(value)
    tagger = kind(**options)
    tagger.check_options()
    return tagger


def as_member(spec: Spec) -> Tagger:
    """A tagger for a role in another. A loaded model, or a model's file, is left as it was saved."""
    if getattr(spec, "loaded_from_", None) or (isinstance(spec, str) and spec.endswith(MODEL_SUFFIX)):
        return make_tagger("saved", model=spec)
    tagger = spec if isinstance(spec, Tagger) else make_tagger(spec)
    if tagger.has_steps:
        raise OptionError(
            f"a {tagger.type_name()} learns layers in steps, so it cannot be part of another model"
        )
    return tagger


def named_members(
    members: Any, taken: Container[str] = (), make: Callable[[Spec], Tagger] = as_member
) -> list[tuple[str, Tagger]]:
    """Name each member: by its own name, or else its type's, numbered if that repeats or is `taken`."""
    if not isinstance(members, list | tuple) or not members:
        raise OptionError("members must be a list of at least one tagger")
    named: dict[str, Tagger] = {}
    unnamed: Counter[str] = Counter()
    for position, member in enumerate(members):
        with within(position):
            name = None
            if isinstance(member, tuple | list) and len(member) == 2:
                name, member = member
            elif isinstance(member, Mapping):
                member = dict(member)
                name = member.pop("name", None)
            tagger = make(member)
            if name is None:
                kind = member.get("type") if isinstance(member, Mapping) else member
                kind = (
                    kind if isinstance(kind, str) and not kind.endswith(MODEL_SUFFIX) else tagger.type_name()
                )
                unnamed[kind] += 1
                name = kind if unnamed[kind] == 1 and kind not in taken else f"{kind}{unnamed[kind]}"
            if not isinstance(name, str) or not name or "__" in name or name in named:
                raise OptionError(f"a member cannot be named {name!r}: names are distinct text, without '__'")
            named[name] = tagger
    return list(named.items())
