"""A `setup` command lasts through the probes, unless it holds the code that they break."""

import pytest

from tests.library import Library

FUNCTION = "def deposit(price, days):\n    base = price * 2 + 7\n    return base + days * 3\n"


@pytest.mark.parametrize(("loads", "lasts"), [("true", True), ("cat lending/fines.py >/dev/null", False)])
def test_it_starts_once_for_all_probes_unless_it_reads_changed_source(loads, lasts, tmp_path):
    log = tmp_path / "starts"
    command = f"{loads}; echo x >> {log}; touch token; echo up; sleep 600"
    library = Library(tmp_path, {"provediff.toml": f"setup = '{command}'\nsetupReadyPattern = 'up'\n"})
    library.add_function(FUNCTION, "deposit")
    library.add_test("deposit", "open('token').close()", "self.assertEqual(deposit(10, 2), 33)")

    receipt = library.verify(probes=10)

    assert receipt.verdict == "pass" and {region.status for region in receipt.regions} == {"proven"}
    # Without it, each probe that is caught starts the command twice.
    assert (len(log.read_text().split()) <= 6) == lasts
