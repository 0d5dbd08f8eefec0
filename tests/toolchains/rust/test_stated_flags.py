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
        (["cargo test --tests"], {".github/workflows/docs.yml": "run: cd src && cargo test --doc"}, ()),
        (["cargo test --tests"], {"Makefile": "test:\n\tcargo test --all-features\n"}, ("--all-features",)),
    ],
)
def test_doc_tests_are_left_out_only_if_ci_never_runs_them(commands, more, args):
    workflow = "jobs:\n  test:\n    steps:\n" + "".join(f"      - run: {each}\n" for each in commands)
    tree = MemoryTree(CRATE | more | {".github/workflows/test.yml": workflow})

    assert RUNNER.plan(Project("", "cargo"), tree, Settings()).args == args


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mise.toml", '[tasks.test]\nrun = "cargo test --all --all-features -- --nocapture"\n'),
        ("mise.toml", '[tasks.test]\nrun = ["cargo build", "cargo test --all-features"]\n'),
        (".mise.toml", 'tasks.lint = "cargo test --release"\ntasks.test = "cargo test --all-features"\n'),
        (
            "Taskfile.yml",
            "tasks:\n  test:\n    cmds:\n      - task: lint\n      - cargo test --all-features\n",
        ),
        (
            "Taskfile.yml",
            "tasks:\n  test:\n    cmds:\n      - cmd: cargo test --all-features {{.CLI_ARGS}}\n",
        ),
    ],
)
def test_a_task_that_is_called_test_gives_its_features(file, text):
    tree = MemoryTree(CRATE | {file: text})

    assert RUNNER.plan(Project("", "cargo"), tree, Settings()).args == ("--all-features",)
