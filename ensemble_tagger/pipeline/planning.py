"""From what a user asks for to steps that each know their kind, and what they read."""

import pkgutil
from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import POS_LAYERS, STANDARD_LAYERS, TAG, TAG_WITH_FEATURES, spelled_as_in
from ensemble_tagger.errors import DataError, unknown_name
from ensemble_tagger.model.options import OptionError, checked_option, clone, within
from ensemble_tagger.model.registry import Spec
from ensemble_tagger.pipeline.kinds.catalogue import find_kind, kind_of
from ensemble_tagger.pipeline.steps.step import Step
from ensemble_tagger.pipeline.steps.tagger import TaggerStep

StepSpec = str | Mapping[str, Any] | Step

# A spec with one of these keys asks for that step. Any other gets the step that its kind names.
STEPS = {
    "tagger": "ensemble_tagger.pipeline.steps.tagger:TaggerStep",
    "gazetteer": "ensemble_tagger.pipeline.steps.gazetteer:Gazetteer",
    "function": "ensemble_tagger.pipeline.steps.function:FunctionStep",
    "stems": "ensemble_tagger.pipeline.steps.stems:StemStep",
    "bundles": "ensemble_tagger.pipeline.steps.bundles:BundleStep",
    "edits": "ensemble_tagger.pipeline.steps.edits:EditStep",
    "parser": "ensemble_tagger.pipeline.syntax.dependencies:ParserStep",
}
_AFTER_THE_TAGS = ("upos", "xpos", "feats", "lemma", "chunk", "ner", "head")
_ALIASES = {
    "deprel": "head",
    "tree": "head",
    "trees": "head",
    "lemmas": "lemma",
    "features": "feats",
    "pos": TAG,
}


def make_step(spec: StepSpec) -> Step:
    """A step from the name of its layer, or from a mapping of its options."""
    if isinstance(spec, Step):
        return clone(spec)
    spec = {"writes": spec} if isinstance(spec, str) else spec
    options: dict[str, Any] = dict(spec) if isinstance(spec, Mapping) else {}
    if not (isinstance(options.get("writes"), str) and options["writes"]):
        raise OptionError("a step is a layer's name, or a mapping that says which layer it `writes`")
    options["writes"] = _ALIASES.get(options["writes"], options["writes"])
    if isinstance(options.get("reads"), str):
        options["reads"] = [options["reads"]]
    with within("kind"):
        usual = find_kind(options.get("kind") or kind_of(options["writes"])).step
    type = pkgutil.resolve_name(STEPS[next((key for key in STEPS if key in options), usual)])
    step: Step = type(**{name: checked_option(type, name, value) for name, value in options.items()})
    if isinstance(step, TaggerStep) and len(find_kind(step.kind or kind_of(step.writes)).layers_with("")) > 1:
        raise OptionError(f"{step.writes} is not learned by a tagger", ("tagger",))
    return step


def listed_steps(specs: Sequence[StepSpec]) -> list[StepSpec]:
    """Names as people type them: in any case, and with both of a tree's columns, which are one step."""
    listed = [spec.strip() if isinstance(spec, str) else spec for spec in specs]
    known = {*STANDARD_LAYERS, *_ALIASES}
    listed = [each.lower() if isinstance(each, str) and each.lower() in known else each for each in listed]
    return [each for each in listed if each != "deprel" or "head" not in listed]


def every_layer(corpus: Corpus, has_stems: bool) -> list[str]:
    """The standard layers that a corpus has, in the order in which each helps the next."""
    tags = _parts_of_speech(corpus)
    later = [
        name
        for name in _AFTER_THE_TAGS
        if name != tags and (corpus.layer(name) or (name == "lemma" and has_stems))
    ]
    if tags == TAG:  # which also answer to their proper name
        later = [name for name in later if corpus.layer(name) is not corpus.layer(TAG)]
    return [tags, *later] if tags else later if len(corpus) and later else [corpus.tag_layer, *later]


def _parts_of_speech(corpus: Corpus) -> str | None:
    """The layer that other steps are to read as `tag`."""
    if corpus.tag_layer == TAG_WITH_FEATURES:
        return "upos"
    names = (corpus.tag_layer if corpus.tag_layer in POS_LAYERS else "", *POS_LAYERS[:-1])
    return next((name for name in names if name in corpus.layers and corpus.layer(name)), None)


def plan(
    asked: Sequence[Step], corpus: Corpus, tagger: Spec, columns: Sequence[str], has_stems: bool = False
) -> list[Step]:
    """Complete the steps for a corpus. By default, those that learn get `tagger` and read `columns`.

    If the language `has_stems`, they serve for lemmas that the corpus lacks.
    """
    steps: list[Step] = []
    for step in map(clone, _in_helpful_order(asked)):
        if step.writes == "lemma" and step.learns_from_corpus and has_stems and not corpus.layer("lemma"):
            step = make_step({"writes": "lemma", "stems": True, "hidden": step.hidden})
        step.writes = _parts_of_speech(corpus) or TAG if step.writes == TAG else step.writes
        if step.learns_from_corpus:
            step.writes = spelled_as_in(corpus.layers, step.writes)
        step.kind = step.kind or kind_of(
            step.writes, set(chain.from_iterable(corpus.layer(step.writes) or ()))
        )
        if step.learns_from_corpus and (
            len(corpus) or step.kind != "tags"
        ):  # a language's rules need no corpus
            _require(corpus, step)
        if step.reads is None and (step.learns_from_corpus or step.fills_gaps_only):
            if _lacks_tags(step, steps, asked, columns) and (name := _parts_of_speech(corpus)):
                steps.append(TaggerStep(name, list(columns), "tags", hidden=True, tagger=tagger))
            step.reads = [*_usual_inputs(step, steps), *columns]
        step.reads = list(dict.fromkeys(_as_written(name, steps, corpus) for name in step.reads or ()))
        if isinstance(step, TaggerStep) and step.tagger is None:
            step.tagger = (any(name in POS_LAYERS for name in step.reads) and step.rules.tagger) or tagger
        steps.append(step)
    check_order(steps)
    return steps


def _in_helpful_order(asked: Sequence[Step]) -> list[Step]:
    """Among neighbours that do not say what they read, those that help others come first."""

    def rank(step: Step) -> int:
        name = step.writes.lower()
        return 0 if name in POS_LAYERS else {"feats": 1, "lemma": 2}.get(name, 3)

    runs = groupby(asked, lambda step: step.reads is None and step.learns_from_corpus)
    return [step for is_free, run in runs for step in (sorted(run, key=rank) if is_free else run)]


def check_order(steps: Sequence[Step]) -> None:
    if all(step.hidden for step in steps):
        raise OptionError("a pipeline needs a step that is not hidden")
    for number, step in enumerate(steps):
        later = [name for each in steps[number:] for name in each.layers]
        if later.count(step.writes) > 1:
            raise OptionError(f"two steps write {step.writes}")
        for name in set(step.input_layers()).intersection(later):
            raise OptionError(
                f"the step for {step.writes} reads {name}, so the step for {name} must come before it"
            )


def _require(corpus: Corpus, step: Step) -> None:
    if not corpus.layer(step.writes):
        filled = [name for name in corpus.layers if corpus.layer(name)]
        if hint := step.rules.source_hint:
            raise DataError(f"this needs a corpus with the layer {step.writes}, given whole: {hint}")
        if step.writes in corpus.layers:
            raise DataError(f"there are no tagged words to train on: the layer {step.writes} is empty")
        raise DataError(unknown_name("layer", step.writes, filled))
    step.check(corpus)


def _lacks_tags(step: Step, earlier: Sequence[Step], asked: Sequence[Step], columns: Sequence[str]) -> bool:
    names = [*(each.writes for each in [*earlier, *asked]), *columns]
    return step.rules.needs_tags and not any(name.lower() in POS_LAYERS for name in names)


def _usual_inputs(step: Step, earlier: Sequence[Step]) -> list[str]:
    """The earlier layers that its kind reads, and those that the user's own steps made."""
    written = [name for each in earlier for name in each.layers]
    tags = [name for name in written if name in POS_LAYERS][:1]
    usual = [name for wanted in step.rules.reads for name in (tags if wanted == TAG else [wanted])]
    return [name for name in usual if name in written] + [
        each.writes for each in earlier if not each.learns_from_corpus
    ]


def _as_written(name: str, earlier: Sequence[Step], corpus: Corpus) -> str:
    """The name under which an earlier step, or else the corpus, has a layer."""
    written = [layer for step in earlier for layer in step.layers]
    name = spelled_as_in([*written, *corpus.layers], name)
    alike = (layer for layer in written if layer in POS_LAYERS and corpus.layer(layer) is corpus.layer(name))
    return next(alike, name) if name in POS_LAYERS and name not in written else name
