import os
import sys

from provediff.host import process


def test_the_start_and_the_end_of_a_long_output_are_kept(monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT", 4 << 20)
    argv = [sys.executable, "-c", "print('first', 'x' * (20 << 20), 'last', end='')"]
    printed = process.run(argv, ".", os.environ, lambda seconds: False).stdout
    assert (printed[:7], printed[-6:]) == (b"first x", b"x last")
    assert 3 << 20 <= len(printed) < 5 << 20
