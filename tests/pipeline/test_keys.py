"""A finding's key follows the code that it is about, and nothing else."""

import pytest

import provediff
from provediff.analysis.code_parts import FileParts
from provediff.model.receipt import Part
from provediff.pipeline.keys import key_of
from tests.library import SOURCE, TESTS, Library


def keys(library, **options):
    receipt = provediff.verify(library.path, probes=0, **options)
    assert "x-anchors" not in provediff.to_json(receipt)
    return {each.id: each.key for each in receipt.findings}


def test_keys_outlast_a_commit_a_rebase_and_moved_lines_but_not_an_edit_of_their_code(tmp_path):
    library = Library(tmp_path).fix().edit(SOURCE, "* 7", "* 7  # noqa")
    library.edit(TESTS, "    def test_loan", "    @unittest.skip('slow')\n    def test_loan")
    first = keys(library, working=True)
    assert first.keys() == {"change-not-proven", "test-skipped", "escape-added"}

    library.commit().git("checkout", "-q", "main")
    for file in (SOURCE, TESTS):
        library.write({file: "import os\n\nLIMIT = 9\n" + (library.path / file).read_text()})
    library.commit().git("rebase", "-q", "main", "change")
    assert keys(library) == first

    library.edit(SOURCE, "days >= 3", "days >= 2").edit(TESTS, "(2), 28", "(1), 21")
    later = keys(library, working=True)
    assert [id for id in first if later[id] == first[id]] == ["escape-added"]


def test_a_key_is_a_released_format():
    digest = FileParts("a.py", b"def fine(days):\n    return days * 20\n").digest("code", "fine")
    assert key_of("change-not-proven", [Part("a.py", "code", "fine", digest)]) == "f090a40166fb"


@pytest.mark.parametrize(
    ("path", "text", "comment"),
    [
        ("a.py", "class A:\n    def f(self):\n        return 1\n\n    def g(self):\n        return 2\n", "#"),
        ("a.js", 'app.get("/f", () => {\n  send(1);\n});\napp.get("/g", () => {\n  send(2);\n});\n', "//"),
        ("a.go", "package a\n\nfunc F() int {\n\treturn 1\n}\n\nfunc G() int {\n\treturn 2\n}\n", "//"),
        ("a.rb", "class A\n  def f\n    1\n  end\n\n  def g\n    2\n  end\nend\n", "#"),
    ],
)
def test_a_part_changes_with_its_own_code_alone(path, text, comment):
    def digest(text):
        parts = FileParts(path, text.encode())
        line = next(number for number, each in enumerate(text.split("\n"), 1) if "1" in each)
        return [(name, parts.digest("code", name)) for name in parts.code_at(line)]

    same = (text.replace("2", "3"), "\ufeff" + text.replace("\n", f" {comment} note\r\n\r\n"))
    assert all(digest(each) == digest(text) != [] for each in same)
    assert digest(text.replace("1", "11")) != digest(text)
