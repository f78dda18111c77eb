import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.rules.tables import RuleSet, language_start
from ensemble_tagger.language.plugin.lines import split_lines
from ensemble_tagger.language.plugin.rules import END, START, Condition, Rule, RuleReader

LEXICON = {"a": ["DET"], "book": ["NOUN", "VERB"], "back": ["VERB", "ADV", "NOUN"], "look": ["VERB", "NOUN"]}
TAGS = ["DET", "NOUN", "VERB", "ADV"]


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("select VERB if tag[-1] is START", "book book", "VERB NOUN"),
        ("remove VERB ADV if word[-2..-1] is a", "a book back back", "DET NOUN NOUN VERB"),
        ("remove *", "book a", "NOUN DET"),
        ("set OPEN = NOUN VERB\nchange OPEN to ADV if tag[+1] is not OPEN", "book look a", "NOUN ADV DET"),
        ("change NOUN to ADV\nselect VERB", "book", "ADV"),
        ("change * to ADJ if suffix is -ok and prefix is not l", "Book look", "ADJ VERB"),
        ("change * to ADJ if stem is book and analysis is NOUN.plural", "book books", "NOUN ADJ"),
        ("change NOUN.plural to ADJ", "book books", "NOUN ADJ"),
        ("change * to PROPN if source is guess and shape is capital", "Book Zorb zorb", "NOUN PROPN NOUN"),
        ("change * to NUM if shape is digit hyphen", "x1 1x x-y x", "NUM NUM NUM NOUN"),
        ("change DET to PRON if option[+1] is ADV", "a back a look", "PRON VERB DET VERB"),
        ("prefer VERB by 1.5", "book", "NOUN"),
        ("prefer VERB by 1.5\nprefer VERB by 1.5 if tag[+1] is END", "book book", "NOUN VERB"),
    ],
)
def test_rules_do_what_they_say(language_folder, rules, text, expected):
    lexicon = "\n".join(" ".join([word, *tags]) for word, tags in LEXICON.items())
    folder = language_folder("guess: [NOUN]", lexicon=lexicon, affixes="NOUN: -s -> NOUN.plural", rules=rules)
    assert et.RuleTagger(language=folder).predict([text.split()]) == [expected.split()]


def one_word_at_a_time(rules, words):
    """The rules' meaning, written as plainly as possible. A word's tag is the first of its options."""
    options = [LEXICON[word] for word in words]

    def values(test, at):
        if not 0 <= at < len(words):
            return [START if at < 0 else END]
        return {
            "tag": options[at][:1],
            "option": options[at],
            "word": [words[at]],
            "suffix": [words[at][-2:]],
        }[test]

    def holds(condition, at):
        span = range(at + condition.first, at + condition.last + 1)
        found = any(value in condition.values for near in span for value in values(condition.test, near))
        return found != condition.negated

    def revised(rule, at):
        if not all(holds(condition, at) for condition in rule.conditions):
            return options[at]
        if rule.action == "change":
            return [rule.result] if options[at][0] in rule.tags else options[at]
        return [tag for tag in options[at] if (tag in rule.tags) == (rule.action == "select")] or options[at]

    for rule in rules:
        options = [revised(rule, at) for at in range(len(words))]
    return [tags[0] for tags in options]


def some(values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=2, unique=True).map(tuple)


@st.composite
def conditions(draw):
    test = draw(st.sampled_from(["tag", "option", "word", "suffix"]))
    first, last = sorted(draw(st.lists(st.integers(-2, 2) | st.integers(-20, 20), min_size=2, max_size=2)))
    values = {"word": list(LEXICON), "suffix": ["ok", "ck"]}.get(test, TAGS)
    edges = draw(st.sampled_from([(), (), (START,), (END,)]))
    return Condition(test, first, last, draw(some(values)) + edges, draw(st.booleans()))


@st.composite
def rules(draw):
    action = draw(st.sampled_from(["select", "remove", "change"]))
    result = draw(st.sampled_from(TAGS)) if action == "change" else None
    return Rule(action, draw(some(TAGS)), tuple(draw(st.lists(conditions(), max_size=2))), result)


@pytest.fixture(scope="module")
def language(language_folder):
    return et.load_language(language_folder(lexicon="\n".join(" ".join([w, *t]) for w, t in LEXICON.items())))


@settings(max_examples=150)
@given(
    st.lists(rules(), max_size=5), st.lists(st.lists(st.sampled_from(list(LEXICON)), max_size=12), max_size=4)
)
def test_the_kernel_agrees_with_the_plain_meaning(language, rules, sentences):
    sentences = [*sentences, [word for sentence in sentences for word in sentence] * 7, *sentences]
    batch, names = Batch.encode(sentences), language.morphology.tags
    found = RuleSet(rules, names, language).apply(batch, language_start(batch, language)).tags
    assert batch.by_sentence([names[tag] for tag in found]) == [
        one_word_at_a_time(rules, each) for each in sentences
    ]


@given(rules())
def test_a_printed_rule_reads_back(rule):
    assert RuleReader(TAGS, str.lower).read(split_lines(str(rule), "")) == [rule]


@pytest.mark.parametrize("odd", ["*", "MD*", "to", "START", "is", "#", '"', ":", "a b", "-x", "''", "\\"])
def test_odd_tags_and_words_read_back(odd):
    rule = Rule("change", (odd,), tuple(Condition(test, -1, -1, (odd,)) for test in ("tag", "suffix")), odd)
    assert RuleReader([odd, "MDX"], str).read(split_lines(str(rule), "")) == [rule]
