"""Which of a project's own flags for `cargo test` are kept."""

import pytest

from provediff.model.project import Project
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains.rust.runners.cargo import RUNNER

CRATE = {"Cargo.toml": '[package]\nname = "dial"\n', "src/lib.rs": "#[test]\nfn turns() {}\n"}


@pytest.mark.parametrize(
    ("commands", "more", "args"),
    [
        (["cargo build", "cargo test --lib --tests --release"], {}, ("--lib", "--tests")),
        (["cargo test --tests", "cargo test --doc"], {}, ()),
        (["cargo test --lib"], {}, ()),
        (["cargo test --tests"], {"Makefile": "test:\n\tcargo test --all-features\n"}, ("--all-features",)),
    ],
)
def test_doc_tests_are_left_out_only_if_ci_never_runs_them(commands, more, args):
    workflow = "jobs:\n  test:\n    steps:\n" + "".join(f"      - run: {each}\n" for each in commands)
    tree = MemoryTree(CRATE | more | {".github/workflows/test.yml": workflow})

    assert RUNNER.plan(Project("", "cargo"), tree, Settings()).args == args
