"""What the samples of the Ruby runners share."""

from provediff.model.project import Environment
from tests.toolchains import need

SOURCE = {
    "lib/kettle.rb": "module Kettle\n  def self.boils?(degrees)\n    degrees >= 100\n  end\n\n"
    "  def self.cool\n    20\n  end\nend\n"
}


def environment(checkout):
    need("ruby", "rspec")
    return Environment("this machine's gems")
