"""Samples and environments for the JavaScript runners."""

import json
import shutil
from pathlib import Path

from provediff.model.project import Environment
from provediff.model.run import TestId
from tests.needs import need
from tests.toolchains.harness import Sample
from tests.toolchains.javascript.node_packages import node_modules

PACKAGES = {
    "jest": {"jest": "^29.7.0"},
    "mocha": {"mocha": "^11.7.0", "chai": "^4.5.0"},
    "tap": {"tap": "^16.3.0"},
    "vitest": {"vitest": "^3.2.0"},
}
SCRIPTS = {
    "bun": "bun test",
    "jest": "jest",
    "mocha": "mocha",
    "node-test": "node --test",
    "vitest": "vitest",
}
# After these lines, `describe`, `it`, `before` and `same` work alike in every runner.
HEADERS = {
    "bun": (
        'import { describe, it, beforeAll as before, expect } from "bun:test";\n'
        "const same = (a, b) => expect(a).toBe(b);\n"
    ),
    "jest": "const before = beforeAll, same = (a, b) => expect(a).toBe(b);\n",
    "mocha": 'const same = (a, b) => require("node:assert").strictEqual(a, b);\n',
    "node-test": (
        'const { describe, it, before } = require("node:test");\n'
        'const same = (a, b) => require("node:assert").strictEqual(a, b);\n'
    ),
    "vitest": (
        'import { describe, it, beforeAll as before, expect } from "vitest";\n'
        "const same = (a, b) => expect(a).toBe(b);\n"
    ),
}


def environment_for(runner, packages=None):
    def attach(checkout: Path) -> Environment:
        if runner == "bun":
            need("bun")
            return Environment("Bun")
        need("node")
        if runner in PACKAGES:
            (checkout / "node_modules").mkdir()
            for entry in node_modules(runner, packages or PACKAGES[runner]).glob("[!.]*"):
                (checkout / "node_modules" / entry.name).symlink_to(entry)
        return Environment("the test's packages", tools={"node": shutil.which("node")})

    return attach


def project_files(runner, tests, script=None):
    """A package.json, and each of `tests` after the runner's header."""
    manifest = json.dumps({"scripts": {"test": script or SCRIPTS[runner]}})
    return {"package.json": manifest} | {path: HEADERS[runner] + body for path, body in tests.items()}


GREEN = """
describe("scale", () => {
  it("doubles", () => same(double(2), 4));
  it.skip("rounds", () => {});
  for (const grams of [1, 2]) it(`weighs ${grams}`, () => same(grams, grams));
});
"""
SCALE = """function double(grams) {
  if (grams < 0) {
    return 0;
  }
  return grams * 2;
}
"""
RED = """
it("halves", () => {
  same(82 / 2, 40);
});
"""


def sample_for(runner, failure_text, early_exit='it("leaves", () => { process.exit(0); });\n'):
    green, red = "test/[id] größe.test.js", "test/red.test.js"
    imports, source = 'const { double } = require("../scale.js");\n', SCALE + "exports.double = double;\n"
    if runner in ("bun", "vitest"):
        imports, source = 'import { double } from "../scale.js";\n', f"export {SCALE}"
    return Sample(
        runner=runner,
        ecosystem="node",
        files=project_files(runner, {green: imports + GREEN, red: RED}) | {"scale.js": source},
        environment=environment_for(runner),
        passing=TestId(green, "scale > doubles"),
        skipped=TestId(green, "scale > rounds"),
        rows=(TestId(green, "scale > weighs 1"), TestId(green, "scale > weighs 2")),
        failing=TestId(red, "halves"),
        failure_text=failure_text,
        failure_line="same(82",
        passing_lines=('it("doubles"',),
        unloadable={"test/broken.test.js": 'require("./missing.js");\n'},
        early_exit=project_files(runner, {red: early_exit}),
        without_tests=project_files(runner, {}),
        covered=("scale.js", "grams * 2", "return 0"),
        same_size_break={"scale.js": source.replace("* 2", "* 3")}
        if runner not in ("bun", "node-test")
        else None,
    )


TAP_GREEN = """const t = require("tap");
const { double } = require("../scale.js");
t.test("doubles", async (t) => t.equal(double(2), 4));
t.test("rounds", { skip: true }, async () => {});
for (const grams of [1, 2]) t.test(`weighs ${grams}`, async (t) => t.equal(grams, grams));
"""
TAP_RED = """const { test } = require("tap");
test("halves", (t) => {
  t.equal(82 / 2, 40);
  t.end();
});
"""


def tap_sample():
    green, red = "test/größe.js", "test/red.js"
    manifest = {"package.json": json.dumps({"scripts": {"test": "tap"}})}
    return Sample(
        runner="tap",
        ecosystem="node",
        files=manifest | {green: TAP_GREEN, red: TAP_RED, "scale.js": SCALE + "exports.double = double;\n"},
        environment=environment_for("tap"),
        passing=TestId(green, "doubles"),
        skipped=TestId(green, "rounds"),
        rows=(TestId(green, "weighs 1"), TestId(green, "weighs 2")),
        failing=TestId(red, "halves"),
        failure_text="+41",
        failure_line="t.equal(82",
        passing_lines=('t.test("doubles"',),
        unloadable={"test/broken.js": 'require("tap");\nrequire("./missing.js");\n'},
        early_exit={red: 'require("tap").test("leaves", () => { process.exit(0); });\n'},
        without_tests=manifest,
        covered=("scale.js", "grams * 2", "return 0"),
    )


SAMPLES = (
    tap_sample(),
    sample_for("bun", "Received: 41"),
    sample_for("jest", "Received: 41"),
    sample_for("mocha", "41 !== 40"),
    sample_for("node-test", "41 !== 40"),
    # Vitest turns `process.exit` into an error, so the worker has to go round it.
    sample_for("vitest", "expected 41 to be 40", 'it("leaves", () => { process.reallyExit(0); });\n'),
)
