import json

import pytest

from provediff.study.folder import StudyFolder
from tests.study.collecting.histories import History, study

BASE, HEAD = "a" * 40, "b" * 40
ROW = {"repo": "town/library", "base": BASE, "head": HEAD}


@pytest.fixture
def collect(tmp_path):
    def run(rows, *words, **saving):
        (tmp_path / "list.jsonl").write_text("\n\n".join(map(json.dumps, rows)), **saving)
        code = study("collect", tmp_path / "study", "--manifest", tmp_path / "list.jsonl", *words)
        return code, StudyFolder(tmp_path / "study").changes()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_form_of_row_is_read(collect, encoding):
    rows = [
        {"repo": "a/b", "pr": 7, "group": "agent", "agent": "Codex", "baseSha": BASE, "headSha": HEAD},
        {"repo": "c/d", "commit": HEAD, "parent": BASE, "note": "ignored"},
        {"repo": "e/f", "pr": "8", "group": "Human", "agent": None, "base": BASE, "head": HEAD},
    ]
    _, changes = collect(rows, encoding=encoding, newline="\r\n")
    assert [(each.id, each.group, each.agent, each.source) for each in changes] == [
        ("a-b-7", "agent", "codex", "https://github.com/a/b.git"),
        ("c-d-bbbbbbbb", "unknown", None, "https://github.com/c/d.git"),
        ("e-f-8", "human", None, "https://github.com/e/f.git"),
    ]
    assert {(each.base, each.head) for each in changes} == {(BASE, HEAD)}


def test_every_row_is_taken_once_under_an_id_of_its_own(collect):
    rows = [ROW | {"pr": 1, "head": digit * 40} for digit in "12345677"]
    _, changes = collect(rows)
    assert len({change.id for change in changes}) == 7
    assert collect(rows[::-1])[1] == changes


def test_a_clone_that_holds_the_commits_or_has_the_name_becomes_the_source(collect, tmp_path):
    history = History()
    history.add("Work")
    holder = history.write(tmp_path / "holder")
    named = History().write(tmp_path / "named", "git@github.com:Town/Library.git")
    commits = {"base": holder.ids[1], "head": holder.ids[2]}
    rows = [{"repo": "a/b"} | commits, {"repo": "holder"} | commits, ROW, ROW | {"repo": "x/y"}]
    _, changes = collect(rows, "--repo", holder.path, named.path)
    sources = [str(holder.path), str(holder.path), str(named.path), "https://github.com/x/y.git"]
    assert [change.source for change in changes] == sources


@pytest.mark.parametrize(
    "bad",
    [
        ROW | {"repo": "--upload-pack=x/y"},
        ROW | {"repo": "ext::true"},
        ROW | {"repo": "https://user:secret@example.com/a/b"},
        ROW | {"head": "--output=x"},
        ROW | {"base": None},
        ROW | {"group": "robot"},
        [ROW],
    ],
)
def test_a_bad_row_names_its_line_and_nothing_is_taken(collect, capsys, bad):
    assert collect([ROW, bad]) == (2, [])
    said = capsys.readouterr().err
    assert "line 3" in said
    assert "secret" not in said
