"""These also fail if Numba moves the private names that the cache relies on."""

import errno
import runpy
import sys
import types

import numba
import pytest

from ensemble_tagger import kernel_cache

SOURCE = "from ensemble_tagger.engine.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Runs a kernel as a new process would, and gives what the user is told."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setitem(sys.modules, "doubling", types.ModuleType("doubling"))
    (tmp_path / "doubling.py").write_text(SOURCE)

    def run():
        caplog.clear()
        kernel_cache._explain_the_wait.cache_clear()
        double = runpy.run_path(str(tmp_path / "doubling.py"), run_name="doubling")["double"]
        assert double(21) == 42
        assert bool(double.stats.cache_misses) == bool(caplog.messages)
        return "".join(caplog.messages)

    return run


def test_only_a_first_run_compiles_and_it_says_for_how_long(run):
    assert "up to about a minute. Later runs skip this." in run()
    assert run() == ""


@pytest.mark.parametrize("files", ["*.nb?", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:400] + bytes(99) + data[499:]],
    ids=["emptied", "cut", "zeroed"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path, files, damage):
    run()
    for file in tmp_path.glob(f"__pycache__/{files}"):
        file.write_bytes(damage(file.read_bytes()))
    assert "Compiling" in run()
    assert run() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder as Linux does")
def test_kernels_run_with_no_folder_to_keep_them_in(run, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    assert "set NUMBA_CACHE_DIR" in run()


def test_kernels_run_on_a_full_disk(run, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", fail)
    assert "Compiling" in run()
