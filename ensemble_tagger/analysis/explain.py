"""Why each word got its tag: its analyses, the rules that fired, and each member's vote."""

from collections.abc import Iterator
from dataclasses import dataclass

from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.backends.rules.base import RuleBasedTagger
from ensemble_tagger.engine.batch import Batch, Sentences
from ensemble_tagger.engine.morphology.analyser import analyser
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import as_sentences


@dataclass(frozen=True)
class Vote:
    tag: str | None
    confidence: float


@dataclass(frozen=True)
class ExplainedWord:
    """`analyses` come likeliest first. `rules` and `votes` are keyed by member; `tag` is the result."""

    word: str
    unknown: bool
    analyses: list[str]
    options: list[str]
    rules: dict[str, list[str]]
    votes: dict[str, Vote]
    tag: str | None
    confidence: float


def explain(tagger: Tagger, text: str | Sentences) -> list[list[ExplainedWord]]:
    """Explain raw text, or sentences of words. `dataclasses.asdict` turns each word into JSON values."""
    if isinstance(text, str):
        text = tagger.inventory.segmenter.words(text)
    return [_explain_sentence(tagger, Batch.encode([sentence])) for sentence in as_sentences(text)]


def _explain_sentence(tagger: Tagger, batch: Batch) -> list[ExplainedWord]:
    language, sentences = tagger.inventory.language, batch.sentences()
    result = tagger.annotate(sentences)
    votes = {name: member.annotate(sentences) for name, member in getattr(tagger, "members_", {}).items()}
    fired = {name: member.fired_rules(batch) for name, member in rule_based_members(tagger)}
    analyses = [analyser(language).describe(word) if language.analyses_words else [] for word in batch.words]
    return [
        ExplainedWord(
            word=batch.words[word],
            unknown=result.unknown[0][at],
            analyses=list(map(str, analyses[word])),
            options=list(dict.fromkeys(analysis.tag for analysis in analyses[word])),
            rules={name: list(map(str, rules[at])) for name, rules in fired.items() if rules[at]},
            votes={name: Vote(vote.tags[0][at], vote.confidences[0][at]) for name, vote in votes.items()},
            tag=result.tags[0][at],
            confidence=result.confidences[0][at],
        )
        for at, word in enumerate(batch.ids.tolist())
    ]


def rule_based_members(tagger: Tagger, name: str = "") -> Iterator[tuple[str, RuleBasedTagger]]:
    """The taggers with rules, at any depth of an ensemble, each with a name such as `vote.brill`."""
    if isinstance(tagger, RuleBasedTagger):
        yield name or tagger.spec()["type"], tagger
    for inner, member in getattr(tagger, "members_", {}).items():
        yield from rule_based_members(member, f"{name}.{inner}" if name else inner)


def explanation_table(sentence: list[ExplainedWord]) -> Table:
    """One row a word: the tags of its analyses, each member's tag, and the result."""
    analysed = any(word.options for word in sentence)
    members = list(sentence[0].votes) if sentence else []
    rows: list[list[str | int | float | None]] = [
        [
            number,
            word.word,
            *[" ".join(word.options)] * analysed,
            *(vote.tag for vote in word.votes.values()),
            word.tag,
            word.confidence,
        ]
        for number, word in enumerate(sentence, 1)
    ]
    columns = ["", "word", *["analyses"] * analysed, *members, "result", "confidence"]
    return Table(" ".join(word.word for word in sentence), columns, rows)
