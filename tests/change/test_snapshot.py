import hashlib
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from provediff.model.change import FileChange, Hunk
from tests.change.views import change_of, changed, contents, fingerprint, snapshot_of
from tests.repos import Repo


def test_the_users_files_hooks_and_settings_take_no_part(fixed, tmp_path):
    fixed.write({"copy": "same\n", "src/a.py": "newer\n", "same.txt": "same\n"})
    expected = change_of(fixed, working=True)
    hook = f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"
    for name in ("post-checkout", "post-index-change", "reference-transaction", "monitor"):
        fixed.write({f".git/hooks/{name}": hook})
        (fixed.path / ".git/hooks" / name).chmod(0o755)
    personal = "diff.noprefix=true color.ui=always diff.external=false core.autocrlf=true commit.gpgsign=true"
    for setting in [*personal.split(), "core.fsmonitor=.git/hooks/monitor"]:
        fixed.git("config", *setting.split("="))
    before = fingerprint(fixed.path)
    with snapshot_of(fixed, working=True) as snapshot, snapshot.checkout("head") as head:
        assert snapshot.change == expected
        assert contents(head.path) == contents(fixed.path)
    assert fingerprint(fixed.path) == before
    assert not (tmp_path / "ran").exists()


def test_the_disk_is_head_when_it_is_the_only_change_and_later_edits_do_not_count(repo):
    repo.git("update-index", "--assume-unchanged", "same.txt")
    repo.git("update-index", "--skip-worktree", "src/a.py")
    repo.write({"same.txt": "hidden", "src/a.py": "hidden", "new": "x", "a.log": "x"})
    repo.write({"web/node_modules/a/i.js": "x", "env/pyvenv.cfg": "", "env/lib/a.py": "x"})
    with snapshot_of(repo) as snapshot:
        repo.write({"new": "later"})
        assert [file.path for file in snapshot.change.files] == ["new", "same.txt", "src/a.py"]
        assert (snapshot.change.head_ref, snapshot.tree("head").read("new")) == ("working tree", b"x")


def test_files_folders_and_links_may_swap_on_disk(repo):
    (repo.path / "src").rename(repo.path / "lib")
    (repo.path / "src").symlink_to("lib")
    repo.write({"same.txt": None, "same.txt/inner": "x"})
    with snapshot_of(repo) as snapshot, snapshot.checkout("head") as head:
        assert contents(head.path) == contents(repo.path)


def test_renames_binaries_links_and_generated_files_are_told_apart(tmp_path):
    text = "".join(f"line {number}\n" for number in range(9))
    repo = Repo(tmp_path, {"a": text, "kind": "x\n", ".gitattributes": "gen/** linguist-generated\n"})
    repo.write({"a": None, "b": text + "more\n", "bin": b"\0", "gen/g": "g\n", "kind": None})
    repo.append(".gitattributes", "b linguist-vendored -diff\n")
    (tmp_path / "kind").symlink_to("b")
    with snapshot_of(repo.commit()) as snapshot:
        assert snapshot.change.files[1:] == (
            FileChange("a", "b", (Hunk(10, 0, 10, 1),)),
            FileChange(None, "bin", binary=True),
            FileChange(None, "gen/g", (Hunk(1, 0, 1, 1),), generated=True),
            FileChange("kind", "kind", binary=True),
        )
        assert snapshot.tree("head").read("kind") == snapshot.tree("head").read("b")


LINES = st.lists(st.sampled_from(["a\n", "b\r\n", "\n", "@@ -1 +1 @@\n", "index 1..2\n", "Binary files \n"]))


@settings(max_examples=12)
@given(pairs=st.lists(st.tuples(LINES, LINES), min_size=3, max_size=8))
def test_hunks_turn_the_old_lines_into_the_new(tmp_path_factory, pairs):
    repo = Repo(tmp_path_factory.mktemp("hunks"), {str(n): "".join(old) for n, (old, _) in enumerate(pairs)})
    repo.write({str(n): "".join(new) for n, (_, new) in enumerate(pairs)} | {"x": "x"})
    hunks = {file.path: file.hunks for file in change_of(repo).files}
    for number, (old, new) in enumerate(pairs):
        lines = list(old)
        for hunk in reversed(hunks.get(str(number), ())):
            added = new[hunk.new_start - 1 :][: hunk.new_count]
            lines[hunk.old_start - 1 : hunk.old_start - 1 + hunk.old_count] = added
        assert lines == new


def test_odd_names_survive_in_a_sha256_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    names = {name: name for name in ("-rf", "a\nb", 'q"\\', ":(top)x", "é *", "t\tab")}
    repo = Repo(tmp_path / '.odd:\n"', {"a": "a"}).write(names)
    assert changed(repo) == sorted(names)
    with snapshot_of(repo) as snapshot, snapshot.checkout("base") as base:
        assert len(snapshot.change.head) == 64
        base.arrange(names)
        assert contents(base.path) == contents(repo.path)
        (base.path / ":(bad)").write_text("x")
        base.arrange()
        assert contents(base.path) == {"a": "a"}
        assert not base.path.name.startswith(".")


def test_submodules_and_nested_repositories_appear_as_files(repo, tmp_path):
    library = Repo(tmp_path / "library", {"v.py": "1\n", "w.py": "w\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "lib")
    repo.commit().git("branch", "-f", "main")
    repo.write({"lib/v.py": "2\n"})
    Repo(repo.path / "nested").write({"n.py": "n\n"})
    before = fingerprint(repo.path)
    with snapshot_of(repo) as snapshot, snapshot.checkout("base") as base:
        assert [file.path for file in snapshot.change.files] == ["lib/v.py", "nested/n.py"]
        assert contents(base.path / "lib") == {"v.py": "1\n", "w.py": "w\n"}
    assert fingerprint(repo.path) == before
    repo.git("-C", "lib", "commit", "-qam", "two")
    repo.git("commit", "-qam", "bump")
    assert (changed(repo), change_of(repo).uncommitted) == (["lib/v.py"], ("nested/n.py",))
    repo.git("clone", "-q", ".", str(tmp_path / "bare-of-it"))
    assert changed(tmp_path / "bare-of-it", base="origin/main") == ["lib"]


def test_filters_and_the_projects_line_ends_are_applied(repo):
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{direction}", "tr a-z n-za-m")
    repo.write({".gitattributes": "*.sec filter=rot\n*.bat eol=crlf\n", "a.sec": "one\n", "b.sec": "two\n"})
    repo.write({"a.bat": "x\r\n"}).commit().git("branch", "-f", "main")
    repo.write({"a.sec": "one\nmore\n", "b.sec": "two\n", "a.bat": "x\r\n"})
    with snapshot_of(repo) as snapshot, snapshot.checkout("head") as head:
        assert snapshot.change.files == (FileChange("a.sec", "a.sec", (Hunk(2, 0, 2, 1),)),)
        assert snapshot.tree("base").read("a.sec") == b"one\n"
        assert contents(head.path) == contents(repo.path)


def test_autocrlf_makes_no_line_look_changed(repo):
    repo.write({"dos": "a\r\nb\r\n"}).commit().git("branch", "-f", "main")
    repo.git("config", "core.autocrlf", "true")
    repo.write({"dos": "a\r\nc\r\n", "same.txt": "same\r\n"})
    assert change_of(repo).files == (FileChange("dos", "dos", (Hunk(2, 1, 2, 1),)),)


def test_large_files_come_from_the_local_lfs_store(repo):
    digest = hashlib.sha256(b"big").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 3\n"
    repo.write({".gitattributes": "*.bin filter=lfs\n", "a.bin": pointer}).commit().git(
        "branch", "-f", "main"
    )
    repo.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": "big", "a.bin": "big", "new": "x"})
    with snapshot_of(repo) as snapshot, snapshot.checkout("base") as base:
        assert [file.path for file in snapshot.change.files] == ["new"]
        assert (base.path / "a.bin").read_text() == "big"


def test_a_sparse_checkout_gives_whole_sides(fixed):
    fixed.git("sparse-checkout", "set", "--sparse-index", "src")
    assert change_of(fixed).uncommitted == ()
    with snapshot_of(fixed.write({"new": "x"}), working=True) as snapshot, snapshot.checkout("head") as head:
        assert contents(head.path)["tests/unit/t.py"] == "test\n"


def test_a_checkout_has_a_repository_of_its_own(fixed):
    fixed.git("tag", "-a", "v1", "-m", "one", "main")
    with snapshot_of(fixed.write({"new": "x"}), working=True) as snapshot, snapshot.checkout("head") as head:

        def git(*args):
            return subprocess.check_output(["git", *args], cwd=head.path, text=True).strip()

        assert git("describe").startswith("v1-2-")
        assert (git("rev-parse", "HEAD"), git("status", "-s"), git("remote")) == (
            snapshot.change.head,
            "",
            "",
        )
