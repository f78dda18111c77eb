"""A word's analyses, spelled out for people to read."""

from typing import NamedTuple

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.morphology.analyser import Analyses, analyser
from ensemble_tagger.engine.morphology.lemmas import lemmas_by_analysis
from ensemble_tagger.engine.morphology.search import PATTERN, search
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.morphology import Side
from ensemble_tagger.language.plugin.rules import SOURCES


class Analysis(NamedTuple):
    """One way to read a word: `parts` are its stem and affixes, as in `jing-`, `pyn-`, `sum`."""

    parts: tuple[str, ...]
    stem_tag: str
    tag: str
    source: str
    lemma: str

    def __str__(self) -> str:
        tags = " -> ".join(dict.fromkeys([self.stem_tag, self.tag]))
        return f"{' '.join(self.parts)}: {tags}, lemma {self.lemma} ({self.source})"


def describe(word: str, language: Language) -> list[Analysis]:
    """Every analysis of one word, likeliest first."""
    batch = Batch.encode([[word]])
    readings = [reading[1:] for reading in lemmas_by_analysis(batch, language)]
    if not readings:
        return []
    letters, tables, source = spelling(batch, language), analyser(language).tables, readings[0][-1]
    form = letters.text[:-1]
    if source == SOURCES[PATTERN]:
        return [Analysis((form,), tag, tag, source, lemmas[0]) for lemmas, _, tag, _ in readings]
    options, sources, keys = Analyses.pending(1)
    found, steps, texts = search(letters.chars, letters.starts, options, sources, keys, *tables.arrays)
    described = []
    for (step, stem_tag, _), (lemmas, _, tag, _) in zip(found.tolist(), readings, strict=True):
        parts = ["".join(map(chr, texts[step, : steps[step]["length"]])) or form]
        while step:
            side, written, replaced, _ = tables.affixes[steps[step]["affix"]]
            affix = f"{replaced}>{written}" if replaced and side != Side.COMPOUND else written
            parts = [*parts, f"-{affix}"] if side == Side.SUFFIX else [f"{affix}-", *parts]
            step = steps[step]["parent"]
        described.append(Analysis(tuple(parts), tables.tags[stem_tag], tag, source, lemmas[0]))
    return list(dict.fromkeys(described))
