import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

import ensemble_tagger as et
from ensemble_tagger import limits
from ensemble_tagger.yaml_file import YamlFile


class Affix(BaseModel, extra="forbid"):
    form: str
    weight: float = 1.0


class Settings(BaseModel, extra="forbid"):
    code: str | None = None
    strict: bool = False
    words: list[str] = []
    tags: dict[str, str] = {}
    affixes: list[str | Affix] | None = None


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text.encode(encoding))
        return YamlFile(path).validate(Settings)

    return load_text


def test_text_stays_as_it_was_typed(load):
    words = ["no", "on", "007", "1.10", "null", "NULL", "true", "12:30", "2024-01-02", "1e3", "~"]
    settings = load(f"code: no\nstrict: yes\nwords: [{', '.join(words)}]\ntags: {{1: NO, null: 2}}")
    assert settings == Settings(code="no", strict=True, words=words, tags={"1": "NO", "null": "2"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(load, encoding):
    assert load("code: te\r\nwords:\r\n  - ఇల్లు\r\n", encoding) == Settings(code="te", words=["ఇల్లు"])


def test_aliases_and_merged_keys(load):
    settings = load("affixes:\n- &first {form: a, weight: 1e-3}\n- {<<: *first, form: b}")
    assert settings.affixes[1] == Affix(form="b", weight=0.001)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code: te\nwrds: []", "line 2: unknown key 'wrds'. Did you mean 'words'"),
        ("affixes:\n- a\n- form: b\n  wieght: 2", "line 4: unknown key 'wieght'. Did you mean 'weight'"),
        ("affixes:\n- a\n- weight: 2", "line 3: affixes: 'form' is missing"),
        ("\nstrict: maybe", "line 2: strict: expected a valid boolean.*'maybe'"),
        ("code: a\nwords: []\ncode: b", "line 3: 'code' is already given on line 1"),
        ("words:\n\t- a", "line 2: .* tab"),
        ("words: [a, b\ncode: te", "line 2: not valid YAML.* at line 1"),
        ("tags:\xa0\n  a: b\n", "line 1: .*no-break space"),
        ("```yaml\ncode: te\n```", "line 1: the ``` "),
        ("- a", "line 1: expected `key: value` lines"),
        ("code: !!python/object/apply:os.getcwd []", "line 1: YAML tags"),
        ("code: ఇల్లు\nwords: [\x07]", r"line 2: .*U\+0007"),
        ("[a]: b", "a key must be text"),
        ("words: &loop [*loop]", "levels deep"),
        ("tags: &loop {<<: *loop}", "levels deep"),
    ],
)
def test_a_mistake_is_reported_once_with_its_line(load, text, message):
    with pytest.raises(et.ConfigError, match=f"settings.yaml, .*{message}") as caught:
        load(text)
    assert "\n" not in str(caught.value)


def test_every_mistake_is_listed(load):
    with pytest.raises(et.ConfigError, match=r"line 1: .*'code'.*\n.*line 2: .*'words'"):
        load("cod: te\nword: []")


def test_limits(load):
    with pytest.raises(et.ConfigError, match="characters"):
        load("# comment\n" * (limits.MAX_YAML_CHARACTERS // 10 + 1))
    with pytest.raises(et.ConfigError, match="levels deep"):
        load("[\n" * 100_000)
    laughs = [f"a{level}: &a{level} [{f'*a{level - 1},' * 9}]" for level in range(1, 12)]
    with pytest.raises(et.ConfigError, match="aliases"):
        load("\n".join(["a0: &a0 ha", *laughs]))


@given(st.lists(st.sampled_from([*"[]{}:,-&*!#'\"|>?%\n\n\t  a1é\0", "code: ", "affixes:", "<<: ", "---"])))
def test_any_text_gives_a_result_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text("".join(pieces), encoding="utf-8")
    with contextlib.suppress(et.ConfigError):
        assert isinstance(YamlFile(path).validate(Settings), Settings)


def test_another_encoding_is_refused_without_naming_an_option(load):
    with pytest.raises(et.ConfigError, match=r":2: byte .* Save it as UTF-8\.$"):
        load("code: fr\nwords: [été]", "cp1252")
