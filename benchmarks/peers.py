"""The peer taggers. Each function trains one on words and tags, and returns its way of tagging sentences."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

Sentences = list[list[str]]
Predict = Callable[[Sentences], Sentences]


def _pairs(words: Sentences, tags: Sentences) -> list[list[tuple[str, str]]]:
    return [list(zip(*sentence, strict=True)) for sentence in zip(words, tags, strict=True)]


def _from_pairs(tag: Callable[[list[str]], list[tuple[str, str]]]) -> Predict:
    return lambda sentences: [[found for _, found in tag(sentence)] for sentence in sentences]


def rustling(words: Sentences, tags: Sentences) -> Predict:
    from rustling.perceptron_pos_tagger import AveragedPerceptron

    model = AveragedPerceptron(random_seed=0)
    model.fit(words, tags)
    return model.predict


def nltk_tnt(words: Sentences, tags: Sentences) -> Predict:
    from nltk.tag import TnT

    model = TnT(C=True)
    model.train(_pairs(words, tags))
    return _from_pairs(model.tag)


def nltk_brill(words: Sentences, tags: Sentences) -> Predict:
    from nltk.tag import AffixTagger, BrillTaggerTrainer, DefaultTagger, UnigramTagger, brill

    pairs = _pairs(words, tags)
    commonest = DefaultTagger(Counter(chain.from_iterable(tags)).most_common(1)[0][0])
    initial = UnigramTagger(pairs, backoff=AffixTagger(pairs, affix_length=-3, backoff=commonest))
    return _from_pairs(BrillTaggerTrainer(initial, brill.fntbl37(), deterministic=True).train(pairs, 200).tag)


def nltk_perceptron(words: Sentences, tags: Sentences) -> Predict:
    from nltk.tag import PerceptronTagger

    random.seed(0)
    model = PerceptronTagger(load=False)
    model.train(_pairs(words, tags), nr_iter=5)
    return _from_pairs(model.tag)


def _crf_features(sentence: list[str]) -> list[dict[str, object]]:
    lower = ["<s>", "<s>", *(word.lower() for word in sentence), "</s>", "</s>"]
    return [
        {
            "bias": 1.0,
            **{f"word{offset}": lower[at + offset] for offset in range(-2, 3)},
            **{f"prefix{length}": lower[at][:length] for length in range(1, 5)},
            **{f"suffix{length}": lower[at][-length:] for length in range(1, 6)},
            "before": lower[at - 1][-3:],
            "after": lower[at + 1][-3:],
            "title": word.istitle(),
            "upper": word.isupper(),
            "digit": any(map(str.isdigit, word)),
            "hyphen": "-" in word,
        }
        for at, word in enumerate(sentence, 2)
    ]


def _with_ngrams(sentence: list[str]) -> list[dict[str, object]]:
    features = _crf_features(sentence)
    for own, word in zip(features, map(str.lower, sentence), strict=True):
        for length in (1, 2, 3):
            own.update({f"letters={word[at : at + length]}": 1.0 for at in range(len(word) - length + 1)})
    return features


def crfsuite(
    words: Sentences, tags: Sentences, features: Callable[[list[str]], object] = _crf_features
) -> Predict:
    from sklearn_crfsuite import CRF

    model = CRF(c1=0.05, c2=0.05, max_iterations=100, all_possible_transitions=True)
    model.fit(map(features, words), tags)
    return lambda sentences: [model.predict_single(features(sentence)) for sentence in sentences]


def udpipe(words: Sentences, tags: Sentences) -> Predict:
    from ufal import udpipe

    def convert(sentence: list[str], gold: list[str] | None = None) -> udpipe.Sentence:
        result = udpipe.Sentence()
        for at, word in enumerate(sentence):
            result.addWord(word).upostag = gold[at] if gold else ""
        return result

    training = udpipe.Sentences()
    for sentence, gold in zip(words, tags, strict=True):
        training.append(convert(sentence, gold))
    only_upos = ";".join(
        f"{use}_{column}=0" for use in ("use", "provide") for column in ("lemma", "xpostag", "feats")
    )
    trained = udpipe.Trainer.train(
        "morphodita_parsito", training, udpipe.Sentences(), "none", only_upos, "none"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(trained)
        model = udpipe.Model.load(str(Path(folder, "model")))

    def tag(sentence: list[str]) -> list[str]:
        converted = convert(sentence)
        model.tag(converted, udpipe.Model.DEFAULT)
        return [word.upostag for word in converted.words][1:]

    return lambda sentences: list(map(tag, sentences))


def someweta(words: Sentences, tags: Sentences) -> Predict:
    from someweta import ASPTagger

    random.seed(0)
    model = ASPTagger()
    model.train(list(chain.from_iterable(words)), list(chain.from_iterable(tags)), list(map(len, words)))
    return _from_pairs(model.tag_sentence)


def spacy(words: Sentences, tags: Sentences) -> Predict:
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    tagger = nlp.add_pipe("tagger")
    examples = [
        Example(Doc(nlp.vocab, sentence), Doc(nlp.vocab, sentence, tags=gold))
        for sentence, gold in zip(words, tags, strict=True)
    ]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 16):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    return lambda sentences: [
        [token.tag_ for token in doc]
        for doc in tagger.pipe(Doc(nlp.vocab, sentence) for sentence in sentences)
    ]


PEERS = {
    "rustling": rustling,
    "NLTK Brill": nltk_brill,
    "NLTK perceptron": nltk_perceptron,
    "NLTK TnT": nltk_tnt,
    "CRFsuite": crfsuite,
    "CRFsuite, n-grams": partial(crfsuite, features=_with_ngrams),
    "SoMeWeTa": someweta,
    "spaCy": spacy,
    "UDPipe": udpipe,
}
