"""Random days of a user's work in one folder. Nothing that the user wrote may ever be lost."""

import contextlib
import itertools
import re
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from ensemble_tagger.cli.main import app

# What the user types has a word MARKn in a place that is neither a tag nor ours to change.
TYPED = {
    "raw/a.txt": "The dog sleeps near {0}.\n",
    "raw/b.txt": "# {0} wrote this\nThe/DET dog/XX ./PUNCT\n",
    "raw/c.csv": "word,tag,note\r\nThe,XX,{0}\r\ndog,,\r\n",
    "out/a.txt": "The\tDET\n{0}\tNOUN\n",
    "out/b.txt": "Notes of {0}, not to be lost.\n",
    "out/c.csv": "word,tag\nThe,DET\n{0},NOUN\n",
    "out/c.tsv": "{0}\tNOUN\n",
    "x.conllu": "# {0}\n1\tdog\t_\tXX\t_\t_\t_\t_\t_\t_\n\n",
}
names = st.sampled_from(list(TYPED))
outputs = st.sampled_from([*TYPED, "m.etm"])
options = st.sampled_from(["", "--to tsv", "--to slash", "--confidence", "--keep-tags"])
commands = st.one_of(
    st.builds("tag m.etm raw --out-dir out {}".format, options),
    st.builds("tag m.etm {} --out-dir out {}".format, names, options),
    st.builds("tag m.etm {} -o {} {}".format, names, outputs, options),
    st.builds("tag m.etm {} --in-place {}".format, names, options),
    st.builds("convert {} -o {} --to tsv".format, names, outputs),
    st.builds("convert {0} -o {0} --in-place --to {1}".format, names, st.sampled_from(["csv", "slash"])),
)
steps = st.one_of(
    st.tuples(st.sampled_from(["type", "correct", "spoil"]), names),
    st.tuples(st.just("run"), commands, st.none()),
    st.tuples(st.just("run"), commands, st.none() | st.integers(0, 6)),
)


@contextlib.contextmanager
def interrupted(moment):
    """Ctrl-C comes just before, or just after, one of the renames that put files in place."""
    clock = itertools.count()

    def replace(source, target, replace=Path.replace):
        for action in (lambda: None, lambda: replace(source, target)):
            action()
            if next(clock) == moment:
                raise KeyboardInterrupt

    with mock.patch.object(Path, "replace", replace):
        yield


def marks(content):
    return set(re.findall(rb"MARK\d+|\xff", content))


@given(st.lists(steps, min_size=4, max_size=16))
@settings(max_examples=80)
def test_no_byte_that_a_user_wrote_is_lost(small_model, steps):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copy(small_model, "m.etm")
        Path("raw").mkdir(), Path("out").mkdir()
        theirs = {"m.etm": small_model.read_bytes()}  # the user's files, as they must stay
        for number, (action, subject, *rest) in enumerate(
            [*(("type", name) for name in [*TYPED][:3]), *steps]
        ):
            if action != "run":
                path, mark = Path(subject), f"MARK{number}"
                old = path.read_bytes() if path.exists() else b""
                changes = {"type": TYPED[subject].format(mark).encode(), "spoil": old + b"\xff"}
                theirs[subject] = changes.get(action, old.replace(b"dog", mark.encode(), 1))
                if theirs[subject] == old:
                    theirs[subject] += f"{mark}\tNOUN\n".encode()
                path.write_bytes(theirs[subject])
                continue
            with interrupted(*rest):
                result = CliRunner().invoke(app, subject.split(), catch_exceptions=False)
            assert result.exit_code in (0, 2, 130)
            assert not list(Path().rglob("*.part"))
            for name, content in list(theirs.items()):
                now = Path(name).read_bytes()
                if now != content and "--in-place" in subject and name in subject.split():
                    assert marks(now) == marks(content), subject
                    theirs[name] = now
                elif now != content:
                    assert f"-o {name}" in subject, f"{subject} replaced {name}"
                    (backup, *_) = (
                        each for each in Path().glob(f"{name}*.bak") if each.read_bytes() == content
                    )
                    theirs[str(backup)] = theirs.pop(name)
