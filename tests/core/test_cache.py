import os
import time
from unittest.mock import Mock

import pytest

from trodden_service.core import cache

DIGEST = "0123456789abcdef"


@pytest.fixture(autouse=True)
def _forget_the_root():
    cache.root.cache_clear()
    yield
    cache.root.cache_clear()


def aged(folder, days):
    folder.mkdir()
    os.utime(folder, (time.time() - days * 86400,) * 2)
    return folder


def test_only_kernels_that_have_long_been_unused_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("TRODDEN_CACHE", str(tmp_path))
    aged(tmp_path / f"lattice-{'a' * 16}", cache.UNUSED_DAYS + 1)
    kept = {
        aged(tmp_path / f"lattice-{'b' * 16}", cache.UNUSED_DAYS - 1),
        aged(tmp_path / f"lattice-{'c' * 16}", cache.UNUSED_DAYS + 1),
        aged(tmp_path / "lattice-notes", cache.UNUSED_DAYS + 1),
    }
    cache.folder_for("lattice", "c" * 16)
    cache.folder_for("lattice", DIGEST)
    assert set(tmp_path.iterdir()) == kept


def test_a_folder_that_cannot_be_made_gives_a_spare_and_a_warning(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TRODDEN_CACHE", str(tmp_path / "file" / "cache"))
    cache.folder_for("lattice", DIGEST).mkdir()
    assert "Set TRODDEN_CACHE" in caplog.text


def test_the_kernels_in_a_read_only_folder_are_used(tmp_path, monkeypatch, caplog):
    kernel = tmp_path / f"lattice-{DIGEST}" / "source" / "learn.nbi"
    kernel.parent.mkdir(parents=True)
    kernel.write_text("compiled")
    monkeypatch.setenv("TRODDEN_CACHE", str(tmp_path))
    monkeypatch.setattr("tempfile.TemporaryFile", Mock(side_effect=PermissionError))  # even as root
    copy = cache.folder_for("lattice", DIGEST) / "source" / "learn.nbi"
    assert copy != kernel
    assert copy.read_text() == "compiled"
    assert not caplog.text
