import re
import subprocess
import sys

from provediff.cli import demo_repository
from provediff.cli.app import run


def test_the_plain_suite_is_green_after_each_demo_change(tmp_path):
    demo_repository.build(tmp_path)
    for change in demo_repository.CHANGES:
        subprocess.run(["git", "checkout", "-q", change.branch], cwd=tmp_path, check=True)
        done = subprocess.run([sys.executable, "-B", "-m", "unittest"], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr


def test_the_demo_really_gives_a_pass_a_warning_and_a_failure(tmp_path, capsys):
    code = run(["demo", "--keep", str(tmp_path / "kept")])
    out, err = capsys.readouterr()
    assert code == 0, err
    assert re.findall(r"^(PASS|WARN|FAIL)  ", out, re.MULTILINE) == ["PASS", "WARN", "FAIL"], out
    assert "[change-not-proven, key " in out
    assert "[provediff/hides-failure, key " in out
    assert re.search(r"was \d+, now 500.*\$ provediff pin\n.*assertEqual\(fine\(\d+\), 500\)", out, re.DOTALL)
    assert (tmp_path / "kept/.git").is_dir()
