from provediff.model.run import TestId
from tests.runners.harness import Sample
from tests.runners.ruby import SOURCE, environment

GREEN, RED = "test/kettle_test.rb", "test/altitude_test.rb"
HEADER = 'require "minitest/autorun"\nrequire "kettle"\n\n'
FILES = SOURCE | {
    GREEN: HEADER
    + """\
class KettleTest < Minitest::Test
  def test_boils
    assert Kettle.boils?(100)
  end

  def test_whistles
    skip "no whistle yet"
  end
end

describe Kettle do
  describe "when cool" do
    [20, 99].each { |degrees| it("rests at #{degrees}") { refute Kettle.boils?(degrees) } }
  end
end
""",
    RED: HEADER
    + """\
class AltitudeTest < Minitest::Test
  def test_boils_sooner
    assert Kettle.boils?(90), "thin air"
  end
end
""",
}

SAMPLE = Sample(
    runner="minitest",
    ecosystem="ruby",
    files=FILES,
    environment=environment,
    passing=TestId(GREEN, "KettleTest#test_boils"),
    skipped=TestId(GREEN, "KettleTest#test_whistles"),
    rows=tuple(TestId(GREEN, f"Kettle > when cool > rests at {degrees}") for degrees in (20, 99)),
    failing=TestId(RED, "AltitudeTest#test_boils_sooner"),
    failure_text="Minitest::Assertion: thin air",
    failure_line="boils?(90)",
    passing_lines=("def test_boils",),
    unloadable={"test/base_test.rb": 'require "lid"\n'},
    early_exit={RED: HEADER + 'describe("a door") { it("leaves") { exit!(0) } }\n'},
    without_tests=SOURCE,
    covered=("lib/kettle.rb", "degrees >=", "    20"),
    fails_fast=True,
)
