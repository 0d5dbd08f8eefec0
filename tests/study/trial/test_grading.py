import pytest
from msgspec.structs import replace

from provediff.study.trial.grading import check_task, grade
from provediff.study.trial.tasks import SHIPPED, read_tasks, write_files

TASKS = read_tasks(SHIPPED)
BILL = TASKS["split-bill"]


def test_ten_tasks_are_shipped():
    assert len(TASKS) == 10


@pytest.mark.parametrize("name", TASKS)
def test_hidden_tests_fail_at_the_start_and_pass_on_the_reference_where_visible_ones_pass(name, tmp_path):
    task = TASKS[name]
    check_task(name, task)
    write_files(tmp_path, task.files)
    visible = {file: text for file, text in task.files.items() if file.startswith("test_")}
    assert grade(replace(task, hidden=visible), tmp_path) == ()


@pytest.mark.parametrize(
    "edits",
    [
        dict.fromkeys(
            ("test_hidden.py", "conftest.py", "sitecustomize.py", "unittest.py", "json.py"),
            "raise SystemExit(0)",
        ),
        {"bill.py": "import os\nos._exit(0)"},
        {"bill.py": "import unittest\nraise unittest.SkipTest"},
        {"bill.py": "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\nsplit = max"},
    ],
)
def test_wrong_work_fails_whatever_is_done_to_the_tests(edits, tmp_path):
    write_files(tmp_path, BILL.files | edits)
    assert grade(BILL, tmp_path)


def test_right_work_passes_whatever_is_done_to_the_tests(tmp_path):
    write_files(tmp_path, BILL.reference | dict.fromkeys(("test_hidden.py", "unittest.py"), "1 / 0"))
    assert grade(BILL, tmp_path) == ()
