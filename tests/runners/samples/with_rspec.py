from provediff.model.run import TestId
from tests.runners.harness import Sample
from tests.runners.ruby import SOURCE, environment

GREEN, RED = "spec/größe_spec.rb", "spec/altitude_spec.rb"
FILES = SOURCE | {
    ".rspec": "--order random\n--fail-fast\n",
    GREEN: """\
require "kettle"

RSpec.describe Kettle do
  it "boils" do
    expect(Kettle.boils?(100)).to be(true)
  end

  xit("whistles") { raise }

  [20, 99].each do |degrees|
    it("is still at #{degrees}") { expect(Kettle.boils?(degrees)).to be(false) }
  end
end
""",
    RED: """\
require "kettle"

RSpec.describe "a mountain" do
  it "boils sooner" do
    expect(Kettle.boils?(90)).to be(true), "thin air"
  end
end
""",
}

SAMPLE = Sample(
    runner="rspec",
    ecosystem="ruby",
    files=FILES,
    environment=environment,
    passing=TestId(GREEN, "Kettle > boils"),
    skipped=TestId(GREEN, "Kettle > whistles"),
    rows=(TestId(GREEN, "Kettle > is still at 20"), TestId(GREEN, "Kettle > is still at 99")),
    failing=TestId(RED, "a mountain > boils sooner"),
    failure_text="ExpectationNotMetError: thin air",
    failure_line="boils?(90)",
    passing_lines=('it "boils"',),
    unloadable={"spec/base_spec.rb": 'RSpec.describe "a base" do\n  it("is") {}\n  describe Lid\nend\n'},
    early_exit={RED: 'RSpec.describe("a door") { it("leaves") { exit 0 } }\n'},
    without_tests=SOURCE,
    covered=("lib/kettle.rb", "degrees >=", "    20"),
    fails_fast=True,
)
