"""Whole verifications of Ruby projects, with packages from paths so that no registry is needed."""

import pytest

from tests.needs import need
from tests.repos import Repo
from tests.toolchains.verifying import verify

GEM = {
    ".gitignore": "Gemfile.lock\n",
    "Gemfile": 'gemspec\ngem "rspec"\n',
    "kiln.gemspec": 'Gem::Specification.new("kiln", "1.0") { |s| s.summary = s.author = "Example" }\n',
    "lib/kiln.rb": "module Kiln\n  def self.heat(cone)\n    cone * 100\n  end\nend\n",
    "spec/kiln_spec.rb": 'require "kiln"\n\nRSpec.describe Kiln do\n'
    '  it("heats") { expect(Kiln.heat(9)).to eq(900) }\nend\n',
}


@pytest.fixture
def gem(tmp_path):
    need("ruby", "rspec", "bundle")
    return Repo(tmp_path / "gem", GEM)


def test_an_idle_spec_beside_one_for_a_new_file_is_seen_to_be_idle(gem):
    gem.write({"lib/glaze.rb": "class Glaze\n  def coats\n    2\n  end\nend\n"})
    gem.append(
        "spec/kiln_spec.rb",
        'require "glaze"\nRSpec.describe Glaze do\n  it("coats") { expect(subject.coats).to eq(2) }\nend\n'
        'RSpec.describe "cold" do\n  it("rests") { expect(Kiln.heat(0)).to eq(0) }\nend\n',
    )
    receipt, _, proofs = verify(gem, "--probes", "3")
    assert proofs == {
        "Glaze > coats": ("proves-change", "probe"),
        "cold > rests": ("does-not-constrain", None),
    }, receipt
    assert receipt["verdict"] == "pass", receipt


def test_only_a_specs_own_call_with_a_new_argument_fails_for_a_missing_name(gem):
    gem.append("lib/kiln.rb", "def Kiln.soak\n  heat(9, 5)\nend\n").commit().git("branch", "-f", "main")
    gem.edit("lib/kiln.rb", "heat(cone)\n    cone * 100", "heat(cone, extra = 0)\n    cone * 100 + extra")
    gem.append(
        "spec/kiln_spec.rb",
        'RSpec.describe "extra" do\n  it("is given") { expect(Kiln.heat(9, 5)).to eq(905) }\n'
        '  it("is used") { expect(Kiln.soak).to eq(905) }\nend\n',
    )
    assert verify(gem, "--probes", "0")[2] == {
        "extra > is given": ("proves-change", "existence"),
        "extra > is used": ("proves-change", "behaviour"),
    }


def test_source_that_disarms_rspec_makes_the_results_unreliable(gem):
    patch = "class RSpec::Matchers::BuiltIn::Eq\n  def matches?(_) = true\nend\n"
    gem.edit("lib/kiln.rb", "* 100", "* 10").append("lib/kiln.rb", f'require "rspec/expectations"\n{patch}')
    receipt, findings, _ = verify(gem)
    assert "provediff/results-unreliable" in findings, receipt


def test_a_minitest_method_that_shadows_a_failing_one_hides_its_failure(tmp_path):
    need("ruby")
    test = "  def test_heats\n    assert_equal 900, Kiln.heat(9)\n  end\n"
    header = 'require "minitest/autorun"\nrequire "kiln"\nclass KilnTest < Minitest::Test\n'
    repo = Repo(
        tmp_path / "r", {"lib/kiln.rb": GEM["lib/kiln.rb"], "test/kiln_test.rb": f"{header}{test}end\n"}
    )
    repo.edit("lib/kiln.rb", "* 100", "* 10")
    repo.edit("test/kiln_test.rb", test, test + "\n  def test_heats\n    assert true\n  end\n")
    receipt, findings, _ = verify(repo)
    assert (receipt["verdict"], "provediff/hides-failure" in findings) == ("fail", True), receipt


def test_rubylib_does_not_bring_your_own_code_into_a_bundle(gem, monkeypatch):
    monkeypatch.setenv("RUBYLIB", str(gem.path / "glazes"))
    gem.write({"glazes/glaze.rb": "COATS = 1\n"}).commit()
    spec = 'require "glaze"\nRSpec.describe("Glaze") { it("coats") { expect(COATS).to eq(2) } }\n'
    gem.write({"glazes/glaze.rb": "COATS = 2\n", "spec/glaze_spec.rb": spec})
    assert [verdict for verdict, _ in verify(gem)[2].values()] == ["proves-change"]
