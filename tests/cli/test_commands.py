import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import provediff
from provediff.cli.app import run
from provediff.model.catalogue import CATALOGUE
from provediff.model.receipt import Finding
from tests.render.receipts import REGRESSED, SKIPPED, receipt

TOP = Path(__file__).parents[2]


@pytest.fixture
def verify(monkeypatch, capsys, tmp_path):
    """Runs the command with a given receipt, error or function in place of the pipeline."""
    monkeypatch.chdir(tmp_path)

    def with_result(result, *arguments):
        def stand_in(path, options, progress, diffs):
            progress("Running \x1b[2Jtests")
            if isinstance(result, BaseException):
                raise result
            return result(options) if callable(result) else result

        monkeypatch.setattr("provediff.pipeline.verify.verify_change", stand_in)
        return run(["verify", *arguments]), *capsys.readouterr()

    return with_result


def python(code, **more):
    return subprocess.run([sys.executable, "-c", code], **{"capture_output": True, "text": True} | more)


@pytest.mark.parametrize(
    ("findings", "flags", "code"),
    [([], ["--strict"], 0), ([SKIPPED], [], 0), ([SKIPPED], ["--strict"], 1), ([REGRESSED], [], 1)],
)
def test_the_exit_code_follows_the_verdict(verify, findings, flags, code):
    expected = receipt(*findings)
    assert verify(expected, "--json", *flags) == (
        code,
        provediff.to_json(expected),
        "provediff: Running tests\n",
    )


def test_failed_set_up_exits_2_with_the_cause_and_still_writes_the_receipts(verify, tmp_path):
    finding = Finding("provediff/setup-failed", "warn", "No Python", next_step="Install it.")
    flags = ("--receipt-json", "new/a/r.json", "--receipt-md", "new/r.md")
    code, out, err = verify(receipt(finding, setup_failed=True), *flags)
    assert (code, out[:4]) == (2, "WARN")
    assert "No Python\n  Install it." in err
    assert json.loads((tmp_path / "new/a/r.json").read_text())["verdict"] == "warn"
    assert sorted(os.listdir(tmp_path / "new")) == ["a", "r.md"]


@pytest.mark.parametrize("path", ["file/r.json", "."])
def test_an_unwritable_path_loses_no_result(verify, tmp_path, path):
    (tmp_path / "file").touch()
    code, out, err = verify(receipt(), "--receipt-json", path, "--receipt-md", "r.md")
    assert (code, out[:4], (tmp_path / "r.md").exists()) == (2, "PASS", True)
    assert f"Cannot write {path}" in err


def test_a_bug_gives_a_short_message_and_a_log(verify):
    code, _, err = verify(KeyError("oops"))
    assert (code, "Traceback" in err) == (2, False)
    assert "KeyError: 'oops'" in Path(re.search(r"details are in (.*)", err)[1]).read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_unwinds_even_when_sent_twice(verify, number, request):
    previous = signal.signal(number, signal.default_int_handler)  # a background job ignores SIGINT
    request.addfinalizer(lambda: signal.signal(number, previous))
    cleaned = []

    def interrupted(options):
        try:
            signal.raise_signal(number)
        finally:
            signal.raise_signal(number)
            cleaned.append(True)

    code, out, err = verify(interrupted)
    assert (code, out, cleaned) == (128 + number, "", [True])
    assert "Interrupted" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "--working", "--head", "x"], "only one"),
        (["verify", "--nope"], "--nope"),
        (["verfy"], "No such command"),
        (["explain", "hides-failur"], 'Did you mean "provediff/hides-failure"'),
        (["validate", "absent.json"], "Cannot read absent.json"),
        (["demo", "--keep", str(TOP)], "not empty"),
    ],
)
def test_bad_usage_exits_2_and_says_why(arguments, words, capsys):
    assert run(arguments) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "code"),
    [(provediff.to_json(receipt()), 0), ("{}", 1), ("", 2), ("NaN", 2), ("[" * 100_000, 2)],
    ids=range(5),
)
def test_validate_tells_valid_from_invalid_from_unreadable(tmp_path, capsys, text, code):
    (tmp_path / "r.json").write_text(text, "utf-16")
    assert run(["validate", str(tmp_path / "r.json"), "--json"]) == code
    result = json.loads(capsys.readouterr().out)
    assert (result["valid"], bool(result["errors"]), result["warnings"]) == (code == 0, code != 0, [])


def test_validate_reads_standard_input():
    done = python("from provediff.__main__ import *; sys.argv[1:] = ['validate']; main()", input="[]")
    assert (done.returncode, done.stdout.splitlines()[1]) == (1, "  error: the receipt must be an object")


def test_every_finding_is_listed_explained_and_documented(capsys):
    run(["explain"])
    listing, page = capsys.readouterr().out, (TOP / "docs/findings.md").read_text("utf-8")
    for name, entry in CATALOGUE.items():
        assert name in listing
        assert f"| `{name}` | {entry.severity}" in page
        assert run(["explain", name]) == 0
        assert entry.next_step in " ".join(capsys.readouterr().out.split())


def test_a_closed_pipe_keeps_the_exit_code_and_plain_output_needs_no_rich(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    code = """
import sys
from provediff.pipeline import verify
from provediff.cli.app import run
from tests.render.receipts import saying
verify.verify_change = lambda *_: saying("K\\xf6ln")
print(run(["verify"]), "rich" in sys.modules, file=sys.stderr)
"""
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    done = python(
        code, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPATH": str(TOP)}, **streams
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "1 False\n")


def test_the_entry_point_loads_no_library_before_it_branches():
    done = python(
        "from provediff.__main__ import *; sys.argv[1:] = ['--version']; main();"
        "print({'click', 'msgspec'} & set(sys.modules))"
    )
    assert done.stdout == f"provediff {provediff.__version__}\nset()\n"


def test_the_python_api_has_all_that_it_lists():
    assert all(getattr(provediff, name) for name in provediff.__all__)
    assert not hasattr(provediff, "absent")


def test_timings_go_to_stderr_and_the_negative_flags_are_off_by_default(verify):
    def timed(options):
        assert (options.install, options.cache) == (True, True)
        return receipt(timings={"tests": 3.0, "probes": 1.0} if options.timings else None)

    assert verify(timed, "--timings")[2].splitlines()[1:] == [
        "tests      3.00 s   75%",
        "probes     1.00 s   25%",
        "all        4.00 s  100%",
    ]
