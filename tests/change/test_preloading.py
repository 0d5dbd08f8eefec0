from contextlib import closing

from provediff.change import preloading
from provediff.host.git import Git
from tests.change.views import snapshot_of


def test_preloaded_files_read_the_same_with_no_further_process(repo, monkeypatch):
    monkeypatch.setattr(preloading, "_BATCH", 1000)
    files = {f"many/{number}": f"\n{number} missing\n" * (number % 3) + "x" * number for number in range(600)}
    repo.write(files).commit()
    with snapshot_of(repo) as snapshot:
        tree = snapshot.tree("head")
        tree.preload([*files, "absent"])
        monkeypatch.delattr(Git, "start")
        assert {path: tree.read(path).decode() for path in files} == files


def test_blobs_that_are_missing_or_find_no_room_are_left_out(repo, monkeypatch, tmp_path):
    monkeypatch.setattr(preloading, "_FEWEST", 1)
    monkeypatch.setattr(preloading, "_MOST_BYTES", 5)
    git = Git.neutral(repo.path)
    small, larger = git.lines("rev-parse", "HEAD:src/a.py", "HEAD:same.txt")
    preloaded = preloading.Preloaded(git, tmp_path / "blobs")
    preloaded.add(["1" * 40, small, larger])
    with closing(preloaded):
        assert [preloaded.find(oid) for oid in ("1" * 40, small, larger)] == [None, b"old\n", None]
