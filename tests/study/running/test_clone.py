import pytest
from msgspec.structs import replace

from provediff.host.git import Git
from provediff.study.running import clone as clones
from provediff.study.running import shipping, tasks
from provediff.study.running.clone import CUT_MARK, MissingError, open_clone
from tests.repos import Repo
from tests.study.running.studies import commit, files


@pytest.fixture
def shop(tmp_path):
    return Repo(tmp_path / "shop", files(1))


def ship(change, calls=None):
    def on_worker(task, *arguments):
        if calls is not None:
            calls.append(task)
        return task(*arguments)

    return shipping.ship(change, on_worker)


def obtain(change):
    with open_clone(change) as clone:
        clone.obtain(change, lambda _: False)
    return clone


def test_a_worker_needs_no_access_to_a_local_source(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "_PART", 100)
    shop.git("tag", "-a", "v1", "-m", "first")
    first, second, calls = commit(shop, "a", files(2)), commit(shop, "b", files(3)), []
    assert ship(replace(first, head=first.head[:10])) == first
    ship(second)
    ship(second, calls)
    assert calls == [tasks.kept_commits, tasks.name_origin]
    shop.path.rename(tmp_path / "elsewhere")
    git = Git.neutral(obtain(second).path)
    assert git.lines("describe", second.head)[0].startswith("v1-2-")
    git.run("fsck", "--full")


def test_a_clone_that_has_the_commits_already_still_learns_the_origin(shop):
    change = ship(commit(shop, "a", files(2)))
    shop.git("remote", "add", "origin", "https://example.com/shop.git")
    git = Git.neutral(obtain(ship(change)).path)
    assert git.lines("config", "remote.origin.url") == ["https://example.com/shop.git"]


def test_a_shallow_source_keeps_its_boundary(shop, tmp_path):
    commit(shop, "a", files(2))
    change = commit(shop, "b", files(3))
    shop.git("clone", "-q", "--depth=2", shop.path.as_uri(), str(tmp_path / "shallow"))
    change = ship(replace(change, source=str(tmp_path / "shallow")))
    assert Git.neutral(obtain(change).path).lines("rev-list", change.head) == [change.head, change.base]


def test_a_source_may_lack_old_files_but_not_those_of_the_change(shop):
    lost = shop.git("rev-parse", "HEAD:shop.py")
    old, new = commit(shop, "old", files(2)), commit(shop, "new", files(3))
    (shop.path / ".git" / "objects" / lost[:2] / lost[2:]).unlink()
    obtain(ship(new)).check_whole(new.base, new.head)
    with pytest.raises(MissingError, match="lacks the content of 1 "):
        obtain(ship(old)).check_whole(old.base, old.head)


@pytest.mark.parametrize("length", [40, 12])
def test_a_head_on_no_branch_is_fetched_by_its_id_or_its_pull_request(shop, length):
    change = commit(shop, "a", files(2), source=shop.path.as_uri())
    shop.git("update-ref", "refs/pull/7/head", change.head)
    shop.git("reset", "-q", "--hard", change.base)
    clone = obtain(replace(change, head=change.head[:length], pr=7 if length < 40 else None))
    assert "+    return 2" in clone.diff(change.base, change.head)


def test_the_diff_starts_at_the_merge_base_and_says_where_it_is_cut(shop, monkeypatch):
    change = commit(shop, "a", {"long.txt": "line\n" * 500})
    shop.git("checkout", "-q", "main")
    change = ship(replace(change, base=commit(shop, "b", {"aside.txt": "x\n"}).head))
    monkeypatch.setattr(clones, "DIFF_LIMIT", 400)
    diff = obtain(change).diff(change.base, change.head)
    assert diff.endswith(f"+line\n{CUT_MARK}") and "aside" not in diff and len(diff) < 500
