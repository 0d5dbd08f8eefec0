import tempfile

import pytest

from tests.repos import Repo


@pytest.fixture(autouse=True)
def own_work_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("work")))


@pytest.fixture
def repo(tmp_path):
    """On a branch with no change yet."""
    return Repo(tmp_path / "my répo", {"src/a.py": "old\n", "same.txt": "same\n", ".gitignore": "*.log\n"})


@pytest.fixture
def fixed(repo):
    return repo.write({"src/a.py": "new\n", "tests/unit/t.py": "test\n"}).commit()
