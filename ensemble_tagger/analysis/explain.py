"""Why each word got its tag: its analyses, the rules that fired, and each member's vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.backends.rules.base import RuleBasedTagger
from ensemble_tagger.engine.batch import Batch, Sentences
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.morphology.description import describe
from ensemble_tagger.ensemble.voting import VotingTagger
from ensemble_tagger.errors import ModelError
from ensemble_tagger.language.plugin.rules import Rule
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import as_sentences

_TIED = 1 - 1e-6  # a share this close to the largest equals it


@dataclass(frozen=True)
class Vote:
    tag: str | None
    confidence: float


@dataclass(frozen=True)
class ExplainedWord:
    """`analyses` come likeliest first. `rules` and `votes` are keyed by member; `tag` is the result.

    `effects` says in plain words what each of the `rules` did. `notes` tell of abstentions and ties.
    """

    word: str
    unknown: bool
    analyses: list[str]
    options: list[str]
    rules: dict[str, list[str]]
    votes: dict[str, Vote]
    tag: str | None
    confidence: float
    effects: dict[str, list[str]]
    notes: list[str]


def explain(tagger: Tagger, text: str | Sentences) -> list[list[ExplainedWord]]:
    """Explain raw text, or sentences of words. `dataclasses.asdict` turns each word into JSON values."""
    if isinstance(text, str):
        text = tagger.inventory.segmenter.words(text)
    return [_explain_sentence(tagger, tagger.inventory.encode([sentence])) for sentence in as_sentences(text)]


def _explain_sentence(tagger: Tagger, batch: Batch) -> list[ExplainedWord]:
    language, sentences = tagger.inventory.language, batch.typed.sentences()
    result = tagger.annotate(sentences)
    shares = tag_probabilities(tagger, sentences[0])
    opinions = {name: member.annotate(sentences) for name, member in getattr(tagger, "members_", {}).items()}
    votes = [
        {name: Vote(each.tags[0][at], each.confidences[0][at]) for name, each in opinions.items()}
        for at in range(len(batch))
    ]
    fired = {name: member.fired_rules(batch) for name, member in rule_based_members(tagger)}
    analyses = [describe(word, language) for word in batch.words]
    folded = _folding(tagger, batch)
    return [
        ExplainedWord(
            word=batch.typed.words[batch.typed.ids[at]],
            unknown=result.unknown[0][at],
            analyses=list(map(str, analyses[word])),
            options=list(dict.fromkeys(analysis.tag for analysis in analyses[word])),
            rules={name: list(map(str, rules[at])) for name, rules in fired.items() if rules[at]},
            votes=votes[at],
            tag=result.tags[0][at],
            confidence=result.confidences[0][at],
            effects={name: list(map(_effect, rules[at])) for name, rules in fired.items() if rules[at]},
            notes=[
                *_reading(batch, at),
                *(folded or _notes(tagger, result.tags[0][at], shares[at], votes[at])),
            ],
        )
        for at, word in enumerate(batch.ids.tolist())
    ]


def tag_probabilities(tagger: Tagger, words: Sequence[Any]) -> Floats:
    """A column for each of `classes_`; none for a model with no list of tags, such as one of lemmas alone."""
    try:
        return tagger.predict_proba([words])[0]
    except ModelError:
        return np.zeros((len(words), 0), np.float32)


def _effect(rule: Rule) -> str:
    tags = _listed(rule.tags)
    if rule.action != "prefer":
        return {"select": f"keeps only {tags}", "remove": f"rules out {tags}"}.get(
            rule.action, f"changes the tag to {rule.result}"
        )
    side = "against" if rule.factor < 1 else "for"
    return f"counts {side} {tags}, making it {rule.factor:g} times as likely"


def _reading(batch: Batch, at: int) -> list[str]:
    read, typed = (each.words[each.ids[at]] for each in (batch, batch.typed))
    return [] if read == typed else [f"Training never saw this spelling, so it is read as {read}."]


def _folding(tagger: Tagger, batch: Batch) -> list[str]:
    folded = getattr(tagger, "folded_", None)
    if not (folded and folded.odds.foldings(batch, tagger.inventory.language).any()):
        return []
    return [
        "The sentence lacks its usual capitals and small letters, or its diacritics. "
        "So a tagger trained on such text chose its tags, in place of the members."
    ]


def _notes(tagger: Tagger, tag: str | None, shares: Floats, votes: dict[str, Vote]) -> Iterator[str]:
    """What the tags and their probabilities do not show by themselves."""
    if silent := [name for name, vote in votes.items() if vote.tag is None]:
        yield f"{_listed(silent)} abstained, giving no tag."
    best = [tagger.classes_[at] for at in np.flatnonzero(shares >= shares.max(initial=0) * _TIED)]
    if not best:
        return
    if tag is None:
        yield "The tagger abstained: it leaves this word without a tag rather than guess."
    elif tag not in best:
        yield f"{best[0]} is likelier for this word alone, but {tag} fits the whole sentence better."
    elif len(best) > 1:
        yield f"{_listed(best)} tied. {_tie_break(tagger, tag, votes)}"


def _tie_break(tagger: Tagger, tag: str, votes: dict[str, Vote]) -> str:
    voting = tagger.main_tagger
    if isinstance(voting, VotingTagger) and not voting.inventory.scheme:  # spans are chosen whole
        members = zip(votes, voting.reliability_, voting.weights_, strict=True)
        if backers := {name: right for name, right, weight in members if weight and votes[name].tag == tag}:
            return (
                f"{tag} won because {max(backers, key=backers.__getitem__)} chose it: of the members in the "
                "tie, it was right most often on text that it had not trained on."
            )
    return f"Nothing about this word favours {tag} over the rest."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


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
