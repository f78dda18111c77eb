"""One experiment, from its YAML file to its folder of results."""

import json
import time
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.validation import Trial, all_but
from ensemble_tagger.annotate.cluster import use_cluster
from ensemble_tagger.annotate.many_files import tag_folder
from ensemble_tagger.annotate.streams import FileTagger
from ensemble_tagger.corpus.check import overlap
from ensemble_tagger.corpus.reading import corpus_files
from ensemble_tagger.errors import ConfigError, DataError, DataWarning
from ensemble_tagger.experiment.config import RunConfig
from ensemble_tagger.experiment.corpora import CROSS_VALIDATION, anchored, read_corpora
from ensemble_tagger.experiment.folder import (
    CONFIG,
    CONFIG_HEADER,
    METRICS,
    MODEL,
    results_folder,
    writing_to,
)
from ensemble_tagger.experiment.models import anchored_language, make_models, resolved_spec
from ensemble_tagger.experiment.results import Run
from ensemble_tagger.files import FilePath, protect_inputs, reading
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.yaml_file import YamlFile

_TAGGED = "tagged"
_FOLDS = 5
# Together these are less work than one more training, and the whole corpus's point costs nothing.
_CURVE_SHARES = [0.05, 0.1, 0.25]


def run(config: FilePath, out: FilePath | None = None, *, scheduler: str | None = None) -> Run:
    """Train and score what a YAML file describes.

    With `out`, that folder gets `model.etm`, `metrics.json`, `report.html`, `config.yaml` and the exports.
    The texts under `tag` are then tagged with that model.
    `scheduler` is the address of a Dask scheduler, whose workers then train the folds and members.
    """
    experiment = Experiment(config)
    if out is None and experiment.config.tag:
        raise experiment.document.error(
            ("tag",), "tagging texts needs the model's file: give the run a folder"
        )
    with use_cluster(scheduler):
        if out is None:
            return experiment.run()
        from ensemble_tagger.experiment.report.page import report_files

        protect_inputs(Path(out, CONFIG), [config])
        with results_folder(Path(out)) as draft:  # opened first, so that no training is lost to a bad path
            result = experiment.run()
            result.model.save(draft / MODEL)
            files = report_files(result)
            metrics = {**result.to_dict(), "files": sorted(files)}
            files[METRICS] = json.dumps(metrics, ensure_ascii=False, indent=2) + "\n"
            with writing_to(Path(out)):
                for name, text in files.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(text.encode(errors="backslashreplace"))
    return replace(result, tagged=experiment.tag_texts(Path(out), scheduler))


class Experiment:
    """A config that has been checked, with its corpora read and its taggers made."""

    def __init__(self, path: FilePath) -> None:
        try:
            self.document = document = YamlFile(path)
            self.config = config = document.validate(RunConfig)
        except ConfigError as error:
            if Path(path).suffix.lower() in (".yaml", ".yml") or not Path(path).is_file():
                raise
            hint = "A run needs a YAML config. If this is a corpus, `ensemble-tagger init` writes one for it."
            raise ConfigError(f"{error}\n{hint}") from error
        language = anchored_language(config.model_dump()["language"], document.path.parent)
        with document.blame("language"):
            self.language = load_language(language)
        if config.script:
            with document.blame("script"):
                self.language = self.language.with_script(config.script)
            code = language["code"] if isinstance(language, dict) else language
            language = code and {"code": code, "script": config.script}
        self.shared = {"language": language, "random_state": config.seed, "n_jobs": config.n_jobs}
        self.texts = self._find_texts()
        models = make_models(document, config, self.shared)
        self.corpora = corpora = read_corpora(document, config.data, self.language)
        self.trial = Trial(models, corpora.dev, corpora.raw, config.seed)
        self.folds = config.data.cv or (None if corpora.tests else _FOLDS)
        if not corpora.train:
            self._choose_tagsets()

    def run(self) -> Run:
        corpora, leave_one_out = self.corpora, self.config.evaluation.leave_one_out
        files = corpora.checksums(self.language)
        started = time.perf_counter()
        with self.document.blame("data", "train", only=DataError):
            models = self.trial.fit(corpora.train)
            seconds = time.perf_counter() - started
            results = {
                name: self.trial.test(models, test, leave_one_out) for name, test in corpora.tests.items()
            }
            if self.folds:
                results[CROSS_VALIDATION] = self.trial.cross_validate(
                    corpora.train, self.folds, self.config.data.shuffle, leave_one_out
                )
        result = Run(
            name=self.document.path.stem,
            description=self._describe(),
            models=models,
            results=results,
            curve=self._learning_curve(next(iter(results.values()))),
            overlap={name: len(overlap(corpora.train, test)) for name, test in corpora.tests.items()},
            training_seconds=seconds,
            config=self._resolved(),
            seed=self.config.seed,
            files=files,
        )
        for name in filter(result.overlap.get, result.overlap):
            warnings.warn(result.overlap_warning(name), DataWarning, stacklevel=3)
        return result

    def _find_texts(self) -> list[Path]:
        """A wrong name or format shows now, and not after training."""
        if not (texts := self.config.tag):
            return []
        names = [texts.path] if isinstance(texts.path, str) else texts.path
        paths = [anchored(self.document.path.parent, name) for name in names]
        with self.document.blame("tag"):
            self._file_tagger(Path(MODEL))
            for file in corpus_files(paths):
                with reading(str(file)):
                    Path(str(file)).stat()
        return paths

    def _file_tagger(self, model: Path) -> FileTagger:
        assert self.config.tag
        return FileTagger(model, **self.config.tag.model_dump(exclude={"path", "out"}))

    def _tagged_folder(self) -> Path | None:
        name = self.config.tag and self.config.tag.out
        return (self.document.path.parent / Path(name).expanduser()).resolve() if name else None

    def tag_texts(self, results: Path, scheduler: str | None) -> Path | None:
        """Tag with the model that has been saved among the results, and give the folder."""
        if not self.texts:
            return None
        folder = self._tagged_folder() or results / _TAGGED
        tag_folder(self._file_tagger(results / MODEL), self.texts, folder, scheduler)
        return folder

    def _choose_tagsets(self) -> None:
        """With no corpus to learn from, only the test set's tag names show which tagset to answer in."""
        tags = [tag for test in self.corpora.tests.values() for line in test.tags for tag in line]
        for model in self.trial.models.values():
            if model.get_params(deep=False).get("tagset", "") is None:
                model.set_params(tagset=load_language(model.language).tagsets.closest(tags))

    def _curve_shares(self) -> list[float]:
        wanted = self.config.evaluation.learning_curve
        if wanted is None:  # learning from raw text takes as long on a small share as on the whole
            wanted = not self.corpora.raw
        return _CURVE_SHARES if wanted is True else wanted or []

    def _learning_curve(self, full: Comparison) -> LearningCurve | None:
        """On the first test set or, without one, on the last fold."""
        train = self.corpora.train
        if full.folds:
            train, test = all_but(train, full.folds[-1]), train[full.folds[-1]]
            full = full.subset(full.folds[-1])
        else:
            test = next(iter(self.corpora.tests.values()))
        shares = [share for share in self._curve_shares() if 0 < round(share * len(train)) < len(train)]
        if not shares:
            return None
        try:
            return LearningCurve(
                {**self.trial.learning_curve(train, test, shares).points, train.token_count: full}
            )
        except DataError as error:  # a small share can be unusable where the whole is fine
            warnings.warn(f"there is no learning curve, because on a share of train {error}", DataWarning, 4)
            return None

    def _describe(self) -> str:
        train = self.corpora.train
        language = f" of {self.language.name}" if self.shared["language"] else ""
        size = f"{len(train):,} sentences ({train.token_count:,} tokens)"
        names = [path.name for use, path in self.corpora.files if use == "train"]
        source = f", from {names[0]}" if len(names) == 1 else ""
        return f"{', '.join(self.trial.models)}, trained on {size}{language}{source}."

    def _resolved(self) -> str:
        specs = [
            {"name": name, **resolved_spec(model, self.shared)} for name, model in self.trial.models.items()
        ]
        config: Mapping[str, Any] = self.config.model_dump(exclude={"script", "pipeline"}) | {
            "language": self.shared["language"],
            "data": self.corpora.resolved | {"cv": self.folds},
            "tagger": specs[0],
            "compare": specs[1:],
            "evaluation": self.config.evaluation.model_dump() | {"learning_curve": self._curve_shares()},
        }
        if self.texts:
            folder = self._tagged_folder()
            config["tag"].update(path=list(map(str, self.texts)), out=folder and str(folder))
        return CONFIG_HEADER + yaml.safe_dump(config, allow_unicode=True, sort_keys=False)
