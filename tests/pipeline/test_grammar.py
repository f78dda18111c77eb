import json
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

import ensemble_tagger as et
from ensemble_tagger import limits
from ensemble_tagger.pipeline.syntax.trees import bracketed

PHRASES = {"S", "NP", "VP", "VG", "PP", "AP", "AdvP"}


def examples(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def parse(grammar, tokens):
    return grammar.parse(*zip(*(token.rsplit("/", 1) for token in tokens), strict=True))


def phrases(tree, parent=None):
    if isinstance(tree[0], str):
        return [f"{tree[0]}/{tree.label()}"]
    shown = tree.label() in PHRASES - {parent}
    children = [part for child in tree for part in phrases(child, tree.label() if shown else parent)]
    return [Tree(tree.label(), children)] if shown else children


@pytest.fixture(scope="module")
def assamese(root):
    return et.Grammar.read(root / "plugins" / "assamese" / "grammar.cfg")


@pytest.mark.parametrize("line", examples("assamese-trees.txt"), ids=lambda line: "")
def test_assamese_trees(assamese, line):
    expected = Tree.fromstring(line)
    assert phrases(parse(assamese, expected.leaves()).tree) == [expected]


@pytest.mark.parametrize("line", examples("assamese-mistakes.txt"), ids=lambda line: "")
def test_assamese_mistakes(assamese, line):
    found = parse(assamese, line.replace("*", "").split())
    assert (found.tree, found.stop) == (None, line.split().index("*"))


def test_the_assamese_grammar_comes_with_a_model_of_its_language(corpora, tmp_path, command):
    et.make_tagger("hmm", language="as").fit(et.read_corpus(corpora / "as_aspos" / "train.txt")).save(
        tmp_path / "as.etm"
    )
    result = command("parse", tmp_path / "as.etm", input="আমি নতুন কাম কৰিছো।")
    assert result.stdout.startswith("(S (NP (Pron (PR_PRP আমি))) (VP ")


def derivable(rules, longest):
    """Each symbol's strings up to a length, by applying the rules until nothing is new."""
    strings = {"S": set(), "A": set(), "'a'": {"a"}, "'b'": {"b"}}
    while True:
        size = sum(map(len, strings.values()))
        for left, right in rules:
            joined = list(map("".join, product(*(strings[symbol] for symbol in right))))
            strings[left] |= {string for string in joined if len(string) <= longest}
        if size == sum(map(len, strings.values())):
            return strings["S"]


RIGHT_SIDES = st.lists(
    st.lists(st.sampled_from(["S", "A", "'a'", "'b'"]), max_size=3), min_size=1, max_size=3
)


@given(RIGHT_SIDES, RIGHT_SIDES)
def test_any_grammar_accepts_just_its_sentences(of_start, of_other):
    """Among these are empty rules, left recursion and rules that run in a circle."""
    rules = [("S", right) for right in of_start] + [("A", right) for right in of_other]
    grammar = et.Grammar("\n".join(f"{left} -> {' '.join(right)}" for left, right in rules))
    sentences = derivable(rules, 3)
    for tags in ("".join(tags) for length in (1, 2, 3) for tags in product("ab", repeat=length)):
        found = grammar.parse(tags.upper(), tags)
        assert (found.tree is not None) == (tags in sentences)
        if found.tree:
            assert found.tree.pos() == list(zip(tags.upper(), tags, strict=True))
        else:
            going_on = {
                other[found.stop]
                for other in sentences
                if other[:-1].startswith(tags[: found.stop]) and other
            }
            assert going_on <= set(found.expected) - set(tags[found.stop : found.stop + 1])


@pytest.mark.parametrize(
    ("tags", "stop", "problem"),
    [
        ("DN", 2, "it ends too soon: expected P, V"),
        ("DNVV", 3, "word 4, 'v' (V), does not fit: expected D, N or the end"),
        ("DXN", 1, "word 2, 'x' (X), does not fit: expected A, N"),
        ("V", 0, "word 1, 'v' (V), does not fit: expected D, N"),
    ],
)
def test_a_rejection_says_where_and_what_was_expected(tags, stop, problem):
    grammar = et.Grammar("S -> NP 'V' | NP 'V' NP\nNP -> 'N' | 'D' AS 'N' | NP 'P' NP\nAS -> | AS 'A'")
    found = grammar.parse(tags.lower(), tags)
    assert (found.stop, found.problem) == (stop, problem)


@pytest.mark.parametrize(
    ("rules", "length", "problem"),
    [
        ("S -> S S | 'a'", 30, None),  # 10**15 trees
        ("S -> " + "S " * 12 + "| 'a' |", 12, None),
        ("S -> A0 'a'\n" + "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(60)) + "A60 ->", 1, None),
        ("S -> 'a' S | 'a'", limits.MAX_PARSED_WORDS, None),
        ("S -> S S S | S S | 'a'", limits.MAX_PARSED_WORDS, "too ambiguous"),
        ("S -> S 'a' | 'a'", 100_000, "more than 250 words"),
        ("".join(f"A{n} -> A{n + 1}\n" for n in range(3000)) + "A3000 -> 'a'", 1, "levels deep"),
    ],
    ids=range(7),
)
def test_hard_grammars_end(rules, length, problem):
    found = et.Grammar(rules).parse(["w"] * length, ["a"] * length)
    assert problem in found.problem if problem else bracketed(found.tree).count("w") == length


def test_other_tags_are_tried_from_the_likeliest_down():
    tagger = et.HMMTagger().fit([["x", "y"]] * 12, [["A", "Y"]] * 6 + [["B", "Y"]] * 4 + [["C", "Y"]] * 2)
    grammar = et.Grammar("S -> 'C' 'Y' | 'B' 'Y'")
    (found,) = grammar.check(tagger, [["x", "y"]])
    assert (found.tags, found.retagged) == (["B", "Y"], [0])
    for options in ({"tries": 1}, {"known": [["A", None]]}):
        (found,) = grammar.check(tagger, [["x", "y"]], **options)
        assert (found.tags, found.stop, found.expected) == (["A", "Y"], 0, ["B", "C"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> NP\n# NOUN\nNP -> NOUN", "rules.cfg:3: NOUN has no rule"),
        ("S -> 'A'\nS = 'B'", "rules.cfg:2: Expected an arrow"),
        ("S -> 'A", "rules.cfg:1: Unterminated string"),
        ("# nothing", "No productions"),
        ("S -> 'the' 'dog'", "none of the model's tags"),
        ("S -> 'NOUN'\n" * 50_000, "longer than the limit"),
    ],
    ids=range(6),
)
def test_a_wrong_grammar_gives_one_message(text, message, models, tmp_path, command):
    (tmp_path / "rules.cfg").write_text(text)
    result = command("parse", models / "parser.etm", "--grammar", tmp_path / "rules.cfg", input="Hello.")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_encoding_is_the_grammars_too(models, tmp_path, command):
    (tmp_path / "rules.cfg").write_text("# by Renée\nS -> 'PRON' 'VERB' 'PUNCT'", encoding="latin-1")
    options = ("--grammar", tmp_path / "rules.cfg", "--encoding", "latin-1")
    assert command("parse", models / "chunker.etm", *options, input="We/PRON go/VERB ./PUNCT").exit_code == 0


def test_the_command_falls_back_on_dependencies(models, sample, command):
    text = "We need water.\nI think that the train is late.\n"
    options = ("--grammar", sample / "grammar.cfg")
    result = command("parse", models / "parser.etm", *options, input=text)
    tree, problem, *conllu = result.stdout.splitlines()
    assert Tree.fromstring(tree).leaves() == ["We", "need", "water", "."]
    assert ":2: word 3, 'that' (SCONJ), does not fit: expected ADJ, ADP, " in problem
    assert [line.split("\t")[6:8] for line in conllu if "\t" in line][:2] == [["2", "nsubj"], ["0", "root"]]
    assert "1 of 2 sentences fit" in result.stderr
    result = command("parse", models / "parser.etm", *options, "--to", "jsonl", input=text)
    fitting, rejected = map(json.loads, result.stdout.splitlines())
    assert (fitting["tree"], fitting["heads"], rejected["stop"], rejected["heads"][1]) == (tree, None, 2, 0)


def test_the_command_keeps_the_input_tags_unless_told(models, sample, command):
    arguments = ("parse", models / "chunker.etm", "--grammar", sample / "grammar.cfg", "--format", "slash")
    text = "We/DET went/VERB ./PUNCT\n"
    assert "word 2, 'went' (VERB), does not fit" in command(*arguments, input=text).stdout
    assert command(*arguments, "--retag", input=text).stdout.startswith("(S (NP (PRON We))")


def test_the_command_needs_a_grammar_or_a_parser(models, command):
    result = command("parse", models / "chunker.etm", input="Hello.")
    assert result.exit_code == 2
    assert "no dependency parser and no grammar" in result.stderr


def test_brackets_and_spaces_in_words_keep_a_tree_readable():
    tree = et.Grammar("S -> '(' 'N'").parse(["(", "Hà Nội"], ["(", "N"]).tree
    assert bracketed(tree) == "(S (-LRB- -LRB-) (N Hà_Nội))"
