"""What a receipt shows of a rewritten snapshot, and of files that were edited while it was made."""

from provediff.render.terminal import to_terminal
from tests.library import SOURCE, Library

SNAPSHOT = "tests/__snapshots__/test_fines.snap"


def test_a_rewritten_snapshot_shows_its_difference(tmp_path):
    library = Library(tmp_path, {SNAPSHOT: "title: Tea\nprice: 3\n"}).edit(SNAPSHOT, "3", "4")

    text = to_terminal(library.verify())

    assert "- price: 3\n" in text
    assert "+ price: 4\n" in text
    assert "title" not in text


def test_an_edit_during_the_run_is_named(tmp_path):
    library = Library(tmp_path).fix()
    on_disk = str(library.path / SOURCE)
    library.add_test(
        "edits", f"with open({on_disk!r}, 'a') as file:", "    self.assertTrue(file.write('\\n'))"
    )

    receipt = library.verify(working=True)

    assert receipt.changed_since == (SOURCE,)
    assert f"Edits made to {SOURCE} while this ran" in to_terminal(receipt)
