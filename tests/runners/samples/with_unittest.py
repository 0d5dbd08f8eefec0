from provediff.model.run import TestId
from tests.runners.harness import Sample
from tests.runners.python import PYTHON

SOURCE = {"kettle.py": "def boils(degrees):\n    return degrees >= 100\n\n\ndef cools():\n    return 20\n"}
GREEN, RED = "tests/test_boiling.py", "tests/test_altitude.py"
FILES = SOURCE | {
    GREEN: """\
import unittest
from kettle import boils


class Kettle(unittest.TestCase):
    def test_boils(self):
        self.assertTrue(boils(100))

    @unittest.skip("no whistle yet")
    def test_whistles(self):
        self.fail()
""",
    RED: """\
import unittest
from kettle import boils


class Mountain(unittest.TestCase):
    def test_boils(self):
        self.assertTrue(boils(90), "thin air")
""",
}

SAMPLE = Sample(
    runner="unittest",
    ecosystem="python",
    files=FILES,
    environment=lambda checkout: PYTHON,
    passing=TestId(GREEN, "Kettle::test_boils"),
    skipped=TestId(GREEN, "Kettle::test_whistles"),
    rows=(),
    failing=TestId(RED, "Mountain::test_boils"),
    failure_text="AssertionError: False is not true : thin air",
    failure_line="boils(90)",
    passing_lines=("def test_boils",),
    unloadable={"tests/test_base.py": "from kettle import lid\n"},
    early_exit={
        RED: FILES[RED].replace('self.assertTrue(boils(90), "thin air")', "__import__('os')._exit(0)")
    },
    without_tests=SOURCE,
    covered=("kettle.py", "return degrees", "return 20"),
    fails_fast=True,
    same_size_break={"kettle.py": SOURCE["kettle.py"].replace(">= 100", ">= 101")},
    lacks=frozenset({"rows"}),
)
