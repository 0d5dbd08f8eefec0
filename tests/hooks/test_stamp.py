import os

import pytest

from provediff.hooks.points import take_point
from tests.library import SOURCE, TESTS
from tests.repos import Repo


@pytest.mark.parametrize("file", [SOURCE, TESTS, "new/a b.py", "inner/code.py", "lending/__init__.py"])
def test_an_edit_that_keeps_size_and_time_is_seen(file, library, state):
    Repo(library.path / "inner", {"code.py": "a"})
    library.git("update-index", "--assume-unchanged", "lending/__init__.py")
    library.fix().write({"new/a b.py": "a", "lending/__init__.py": "a"})
    point = take_point(state, state.top)
    assert state.point_if_unchanged(state.top) == point.id
    path = library.path / file
    old = path.stat()
    path.write_bytes(
        b"#" * (old.st_size + (file in (TESTS, "inner/code.py")))
    )  # clean files are git's to judge
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert state.point_if_unchanged(state.top) is None
    assert take_point(state, state.top).tree != point.tree


def test_the_index_is_not_refreshed_and_bytecode_is_no_change(library, state):
    library.write({".gitignore": None})
    os.utime(library.path / SOURCE, (1, 1))
    index = (library.path / ".git/index").read_bytes()
    point = take_point(state, state.top)
    library.write({"lending/__pycache__/fines.pyc": "x"})
    assert state.point_if_unchanged(state.top) == point.id
    assert (library.path / ".git/index").read_bytes() == index
