import os
import sys
from pathlib import Path

import pytest
import yaml

from provediff.cli.app import run
from tests.library import Library

[HOOK] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


@pytest.fixture
def library(tmp_path, monkeypatch):
    repo = Library(tmp_path)
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def push(monkeypatch):
    def with_variables(*flags, **variables):
        for name, value in {"REMOTE_NAME": "origin", **variables}.items():
            monkeypatch.setenv(f"PRE_COMMIT_{name}", value)
        return run([*HOOK["entry"].split()[1:], *flags])

    return with_variables


def test_the_pushed_commits_are_verified_whatever_is_checked_out(library, push, capsys):
    library.break_loans().commit().git("checkout", "-q", "main")
    assert push("--probes", "0", FROM_REF="main", TO_REF="change") == 1
    assert "test_loan" in capsys.readouterr().out


def test_a_push_that_changes_no_file_passes(library, push, capsys):
    library.commit()
    assert push(FROM_REF="main", TO_REF="change") == 0
    assert "nothing to verify" in capsys.readouterr().out


def test_the_first_push_of_a_repository_passes(library, push, capsys):
    assert push() == 0
    assert "whole history" in capsys.readouterr().out


def test_the_hooks_own_environment_is_not_left_active_for_the_tests(library, push, monkeypatch, tmp_path):
    path = os.environ["PATH"]
    (tmp_path / ".install_state_v2").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert push(FROM_REF="main", TO_REF="change") == 0
    assert (os.environ["PATH"], os.environ.get("VIRTUAL_ENV")) == (path, None)
