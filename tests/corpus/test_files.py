import gzip
import io
import os
import random
import zipfile

import pytest

import ensemble_tagger as et
from ensemble_tagger import limits
from ensemble_tagger.files import atomic_write, decode_lines, read_chunks, read_lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_do_not_depend_on_where_chunks_end(encoding):
    data = "నేను\r\n\rb\u2028c\n😀".encode(encoding)
    blocks = decode_lines((bytes([byte]) for byte in data), "name")
    assert [line for block in blocks for line in block] == ["నేను\r\n", "\r", "b\u2028c\n", "😀"]


def test_a_bad_byte_far_into_a_stream_is_placed():
    stream = io.BytesIO("é\n".encode() * 50_000 + b"ab\xff")
    with pytest.raises(et.DataError, match=r":50001: byte 150002 \(0xff\)"):
        list(read_lines(stream))
    assert not stream.closed


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space"), et.DataError)]
)
def test_a_failed_write_leaves_the_old_file_alone(saved, tmp_path, failure, raised):
    with pytest.raises(raised), atomic_write(saved("old")) as stream:
        stream.write(b"new")
        raise failure
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_write_keeps_links_and_permissions(saved, tmp_path):
    private, link = saved("old"), tmp_path / "link"
    private.chmod(0o600)
    link.symlink_to(private)
    with atomic_write(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), private.read_text(), private.stat().st_mode & 0o777) == (True, "new", 0o600)


PAST_A_LIMIT = {
    "line is longer": lambda: b"a" * (limits.MAX_LINE_CHARACTERS + 1),
    "is longer than the limit of 10,000": lambda: b"a" * (limits.MAX_TOKEN_CHARACTERS + 1) + b"\tX\n",
    "sentence runs past": lambda: b"a\tX\n" * (limits.MAX_SENTENCE_LINES + 1),
    "holds words or lemmas": lambda: "".join(f"w{n}\tl{n}\n\n" for n in range(limits.MAX_TAGS + 1)).encode(),
    "times its size": lambda: gzip.compress((b"a" * 9_000 + b"\tX\n\n") * 4_000),
}


@pytest.mark.parametrize("message", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(saved, message):
    with pytest.raises(et.DataError, match=message):
        et.read_corpus(saved(PAST_A_LIMIT[message]()))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10_001)
    with pytest.raises(et.DataError, match="unpacks to more"):
        et.read_corpus(tmp_path / "big.xlsx")


def test_the_manual_states_every_limit(root):
    manual = (root / "docs" / "formats.md").read_text(encoding="utf-8")
    stated = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in stated.items() if f"| `{name}` | {value:,} |" not in manual] == []


def test_a_read_only_file_is_not_replaced(saved, monkeypatch):
    path = saved("gold")
    monkeypatch.setattr("os.access", lambda *_: False)  # chmod would not stop root
    with pytest.raises(et.DataError, match="read-only"), atomic_write(path) as stream:
        stream.write(b"guess")
    assert path.read_text() == "gold"


def test_one_end_of_input_ends_a_terminal():
    keyboard, terminal = pytest.importorskip("pty").openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, "rb") as stream:
        keys.write(b"\x04typed too late\n\x04")
        assert list(read_lines(stream)) == []


@pytest.mark.parametrize(
    "before", [b"", gzip.compress(random.Random(0).randbytes(500_000))], ids=["first", "later"]
)
def test_a_gzip_file_past_the_limit_is_refused_before_any_of_it_is_parsed(before):
    bomb = gzip.compress(b"a/X\n" * 250_000) * 70
    given = 0
    with pytest.raises(et.DataError, match="times its size"):
        for chunk in read_chunks(io.BytesIO(before + bomb)):
            given += len(chunk)
    assert given <= (limits.GZIP_RATIO_FREE_BYTES + 1 if before else 0)
