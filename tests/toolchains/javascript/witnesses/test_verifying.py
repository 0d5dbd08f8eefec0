"""One whole search under each runner. A witness is listed only if its tests have run on both sides."""

import json

import pytest

from provediff.host.confinement import why_unconfined
from tests.repos import Repo
from tests.toolchains.javascript.node_packages import node_modules
from tests.toolchains.javascript.samples import SCRIPTS, environment_for
from tests.toolchains.verifying import verify

CART = """class Cart {
  cents = 0;
  add(cents) {
    this.cents += cents;
  }
  async shipping() {
    return this.cents > 5000 ? 0 : 499;
  }
}
"""
BODY = """for (const [cents, fee] of [[100, 499], [9000, 0]]) {
  it(`ships ${cents}`, async (%s) => {
    const cart = new Cart();
    cart.add(cents);
    %s;
  });
}
"""
EXPECT = BODY % ("", "expect(await cart.shipping()).toBe(fee)")
ASSERT = BODY % ("", "assert.equal(await cart.shipping(), fee)")
REQUIRE, COMMON_JS = 'const Cart = require("../cart");\n', {"cart.js": CART + "module.exports = Cart;\n"}
FILES = {
    "jest": COMMON_JS | {"test/cart.test.js": REQUIRE + EXPECT},
    "mocha": COMMON_JS | {"test/cart.js": REQUIRE + 'const { assert } = require("chai");\n' + ASSERT},
    "node-test": {
        "cart.mjs": f"export default {CART}",
        "test/cart.test.mjs": 'import assert from "node:assert";\nimport { it } from "node:test";\n'
        f'import Cart from "../cart.mjs";\n{ASSERT}',
    },
    "tap": COMMON_JS
    | {
        "test/cart.js": REQUIRE
        + 'const { test } = require("tap");\n'
        + BODY.replace(" it(", " test(") % ("t", "t.equal(await cart.shipping(), fee)")
    },
    "vitest": {
        "cart.ts": "export " + CART.replace("add(cents)", "add(cents: number)"),
        "cart.test.ts": f'import {{ expect, it }} from "vitest";\nimport {{ Cart }} from "./cart";\n{EXPECT}',
    },
}


@pytest.mark.parametrize("runner", FILES)
def test_an_untested_boundary_gets_a_witness(runner, tmp_path):
    if reason := why_unconfined():
        pytest.skip(reason)
    manifest = json.dumps({"scripts": {"test": SCRIPTS.get(runner, runner)}})
    repo = Repo(tmp_path, FILES[runner] | {"package.json": manifest, ".gitignore": "node_modules\n"})
    environment_for(runner)(repo.path)
    repo.edit(next(iter(FILES[runner])), "> 5000", ">= 5000")

    (witness, *_) = verify(repo, "--probes", "1")[0]["x-witnesses"]

    assert witness["call"] == "const cart = new Cart(); cart.add(5000); await cart.shipping()"
    assert (witness["old"], witness["new"]) == ("499", "0")


@pytest.mark.parametrize(
    "file", ['join(__dirname, "rates.txt")', 'copied(join(mkdtempSync(join(tmpdir(), "rates-")), "a.txt"))']
)
def test_a_path_that_only_head_has_gives_no_witness(file, tmp_path):
    if reason := why_unconfined():
        pytest.skip(reason)
    source = """const { existsSync, readFileSync } = require("node:fs");
exports.rate = (file) => (existsSync(file) ? Number(readFileSync(file)) : 0);
"""
    test = f"""const assert = require("node:assert");
const {{ mkdtempSync, writeFileSync }} = require("node:fs");
const {{ tmpdir }} = require("node:os");
const {{ join }} = require("node:path");
const {{ it }} = require("node:test");
const {{ rate }} = require("../rates");
const copied = (to) => (writeFileSync(to, "7"), to);
it("reads", () => assert.equal(rate({file}), 7));
it("does without", () => assert.equal(rate("absent"), 0));
"""
    files = {"package.json": '{"scripts": {"test": "node --test"}}', "test/rates.txt": "7"}
    repo = Repo(tmp_path, files | {"rates.js": source, "test/rates.test.js": test})
    repo.edit("rates.js", "Number(readFileSync(file))", "+readFileSync(file)")

    receipt, _, _ = verify(repo, "--probes", "1", "--refactor")

    assert (receipt["verdict"], receipt.get("x-witnesses", [])) == ("pass", [])


def test_a_suite_that_tsx_starts_gets_a_witness(tmp_path):
    if reason := why_unconfined():
        pytest.skip(reason)
    test = FILES["node-test"]["test/cart.test.mjs"].replace("cart.mjs", "cart.js")
    manifest = json.dumps({"type": "module", "scripts": {"test": "tsx --test test/*.ts"}})
    files = {"cart.ts": f"export default {CART}", "test/cart.ts": test, "package.json": manifest}
    repo = Repo(tmp_path, files | {".gitignore": "node_modules\n"})
    (repo.path / "node_modules").symlink_to(node_modules("tsx", {"tsx": "^4.20.0"}))
    repo.edit("cart.ts", "> 5000", ">= 5000")

    (witness, *_) = verify(repo, "--probes", "1")[0]["x-witnesses"]

    assert (witness["old"], witness["new"]) == ("499", "0")
