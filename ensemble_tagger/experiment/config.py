"""What a run's YAML file may say. A tagger's own options are declared by its backend, not here."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, PositiveInt, Tag, model_validator

Script = Literal["wx", "native"]
FileName = Annotated[str, Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Reading(_Section):
    """How corpus files are read."""

    format: str | None = None
    """Recognised from the content if omitted."""
    column: str | int | None = None
    """The tag column: upos, xpos, upos+feats, a heading, or a number from 1."""
    encoding: str | None = None
    """Needed unless the files are UTF-8, or UTF-16 with a byte-order mark."""
    strict: bool = False
    """Stop at an untagged or glued token instead of warning."""
    script: Script | None = None
    """With wx, the words are in WX notation and are turned into the language's own script."""


class Source(Reading):
    """Files with reading options of their own."""

    path: FileName | list[FileName]
    """A file, folder or pattern, or a list of them, relative to this file."""


def _shape(value: Any) -> str:
    """Which form a value is written in, so that its mistakes are reported against that form alone."""
    if isinstance(value, dict):
        return "<source>" if value.keys() & Source.model_fields.keys() else "<sets>"
    return "<source>" if isinstance(value, Source) else "<list>" if isinstance(value, list) else "<name>"


_Name = Annotated[FileName, Tag("<name>")]
_List = Annotated[list[FileName], Field(min_length=1), Tag("<list>")]
_Source = Annotated[Source, Tag("<source>")]
Files = Annotated[
    _Name | _List | _Source, Discriminator(lambda value: _shape(value).replace("sets", "source"))
]
_Sets = Annotated[dict[str, Files], Field(min_length=1), Tag("<sets>")]
TestFiles = Annotated[_Name | _List | _Source | _Sets, Discriminator(_shape)]


class Data(Reading):
    """The corpora. Reading options given here hold for all of them."""

    dataset: str | None = None
    """A named dataset, which gives train, test and, if it has one, dev."""
    train: Files | None = None
    """The tagged corpus to learn from."""
    dev: Files | None = None
    """A tagged corpus that backends may use to decide when to stop."""
    test: TestFiles | None = None
    """The tagged corpus to score on, or several by name."""
    raw: Files | None = None
    """Untagged text, for the backends that learn from it."""
    cv: Annotated[int, Field(ge=2, le=100)] | None = None
    """The number of folds for cross-validation on train; 5 if there is no test."""
    shuffle: bool = False
    """Deal sentences into folds at random instead of in contiguous blocks."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.dataset and self.train:
            raise ValueError("give either 'dataset' or 'train', not both")
        if not (self.dataset or self.train or (self.test and not self.cv)):
            raise ValueError("'train' (or 'dataset') is missing")
        if isinstance(self.test, str) and re.fullmatch(r"0?\.\d+|\d+ ?%", self.test):
            raise ValueError("'test' names a file, not a share. To hold out parts of train, write 'cv: 5'")
        return self


class EvaluationOptions(_Section):
    """The measurements that take extra time."""

    learning_curve: list[Annotated[float, Field(gt=0, le=1)]] | bool | None = None
    """The shares of train to train on again, or false. By default 5, 10 and 25%, unless there is raw text."""
    leave_one_out: bool = True
    """Measure an ensemble without each of its members."""


class Texts(_Section):
    """Texts for the trained model to tag, each into a file of its own."""

    path: FileName | list[FileName]
    """A file, folder or pattern, or a list of them, relative to this file."""
    out: FileName | None = None
    """The folder for the tagged files, relative to this file. By default, `tagged` among the results."""
    to: str | None = None
    """The format to write, such as conllu or vrt."""
    format: str | None = None
    """The format of the texts; recognised if omitted."""
    encoding: str | None = None
    """Needed unless the files are UTF-8, or UTF-16 with a byte-order mark."""
    confidence: bool = False
    """Add each tag's probability."""


class LanguageChoice(_Section):
    code: str
    script: Script | None = None


class RunConfig(_Section):
    """One experiment, for `ensemble-tagger run`."""

    task: str = "tag"
    """What to learn: tag, chunk or parse."""
    pipeline: Any = None
    """The steps that learn several layers, or `all`. `tagger` then serves those that name none."""
    language: str | LanguageChoice | None = None
    """A registered code, or the path of a language folder."""
    script: Script | None = None
    """With wx, the model reads WX notation as well as the language's own script."""
    data: Data
    tagger: Any = "default"
    """The model to train and save: a name, or a mapping of its type and options."""
    compare: list[Any] = []
    """More taggers, scored beside it on the same sentences."""
    tag: Texts | None = None
    """Texts to tag with the trained model."""
    evaluation: EvaluationOptions = EvaluationOptions()
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """The seed of everything random."""
    n_jobs: Literal[-1] | PositiveInt = -1
    """How many cores to use; -1 for all."""
