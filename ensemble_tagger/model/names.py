"""The names that taggers are registered under."""

import functools
import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.model.options import OptionError


class Registry:
    """Things by name: ours, those of installed packages' entry points, and those given in this process.

    Modules are imported on first use.
    """

    def __init__(self, kind: str, group: str, ours: Mapping[str, str]) -> None:
        self._kind, self._group = kind, group
        self._targets: dict[str, Any] = dict(ours)

    @functools.cached_property
    def _installed(self) -> dict[str, str]:
        return {point.name: point.value for point in entry_points(group=self._group)}

    def register(self, name: str, thing: object) -> None:
        if isinstance(self._targets.get(name), str):
            raise ConfigError(f"the {self._kind} name {name!r} is taken")
        self._targets[name] = thing

    def names(self) -> list[str]:
        return sorted({*self._targets, *self._installed})

    def find(self, name: object) -> Any:
        target = (self._targets.get(name) or self._installed.get(name)) if isinstance(name, str) else None
        if target is None:
            raise OptionError(unknown_name(self._kind, name, self.names()))
        try:
            return pkgutil.resolve_name(target) if isinstance(target, str) else target
        except Exception as error:  # a broken package of someone else's
            raise OptionError(f"the {self._kind} {name!r} ({target}) cannot be loaded: {error}") from error

    def name_of(self, thing: Any) -> str | None:
        """The name that a class or function is registered under."""
        path = f"{thing.__module__}:{getattr(thing, '__qualname__', '')}"
        for name, target in self._targets.items():
            if target in (thing, path):
                return name
        package = path.partition(":")[0].partition(".")[0]
        ours = (name for name, target in self._installed.items() if target.startswith(package))
        return next((name for name in ours if self.find(name) is thing), None)


# Each name stands for a Tagger class or, for a preset, a spec.
TAGGERS = Registry(
    "tagger",
    "ensemble_tagger.taggers",
    {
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
        "chunker": "ensemble_tagger.pipeline.shortcuts:Chunker",
        "parser": "ensemble_tagger.pipeline.shortcuts:DependencyParser",
        "specialised_hmm": "ensemble_tagger.backends.hmm.specialised:SpecialisedHMM",
        "pipeline": "ensemble_tagger.pipeline.pipeline:Pipeline",
        "borrowed": "ensemble_tagger.pipeline.borrowing:BorrowedTagger",
        "column": "ensemble_tagger.ensemble.outside:ColumnTagger",
        "saved": "ensemble_tagger.ensemble.outside:SavedTagger",
        "voting": "ensemble_tagger.ensemble.voting:VotingTagger",
        "accurate": "ensemble_tagger.ensemble.presets:ACCURATE",
        "balanced": "ensemble_tagger.ensemble.presets:BALANCED",
        "default": "ensemble_tagger.ensemble.presets:DEFAULT",
        "fast": "ensemble_tagger.ensemble.presets:FAST",
    },
)
