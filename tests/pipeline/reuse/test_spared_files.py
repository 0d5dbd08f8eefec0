"""Which test files a second verification repeats. Each file of the samples logs its name when it runs."""

import json

import pytest

import provediff
from provediff.experiments import new_tests_on_base
from tests.library import findings
from tests.needs import need
from tests.repos import Repo
from tests.toolchains.javascript.samples import HEADERS, SCRIPTS, environment_for

SHOP = """const RATE = 5;
function price(count) {
  return count * 3;
}
const tax = (amount) => amount / RATE;
function name() {
  return "a";
}
module.exports = { price, tax, name };
"""


class Logged(Repo):
    def verify(self, **options):
        self.log.write_text("")
        return provediff.verify(self.path, working=True, **{"probes": 0} | options)

    @property
    def ran(self):
        return set(self.log.read_text().split())


class Shop(Logged):
    """Verified once, with a harmless change, so that footprints exist."""

    def __init__(self, folder, runner="node-test", checks=None, files=None, **options):
        self.log = folder / "log"
        own = {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"scripts": {"test": SCRIPTS[runner]}}),
            "shop.js": SHOP,
        }
        checks = {"price": "same(shop.price(2), 6)", "tax": "same(shop.tax(10), 2)"} | (checks or {})
        for name, check in checks.items():
            log = f"require('node:fs').appendFileSync({json.dumps(str(self.log))}, '{name} ');\n"
            shop = (
                'import * as shop from "../shop.js";'
                if runner == "vitest"
                else "const shop = require('../shop');"
            )
            own[f"test/{name}.test.js"] = (
                f"{HEADERS[runner]}{shop}\n{log}it('{name}', async () => {{ {check} }});\n"
            )
        if runner == "vitest":
            own["shop.js"] = SHOP.replace("module.exports =", "export")
        super().__init__(folder / "shop", own | (files or {}))
        environment_for(runner)(self.path)
        assert self.edit("shop.js", '"a"', '"b"').verify(**options).tests.passed == len(checks)


@pytest.mark.parametrize("runner", ["node-test", "jest", "vitest"])
def test_only_files_that_enter_a_changed_function_run_again(tmp_path, runner):
    shop = Shop(tmp_path, runner)

    receipt = shop.edit("shop.js", "count * 3", "3 * count").verify()

    assert (shop.ran, receipt.tests.passed, receipt.tests.reused) == ({"price"}, 2, 1)


def test_a_break_in_a_function_or_a_constant_is_seen(tmp_path):
    shop = Shop(tmp_path)

    assert "test-regressed" in findings(shop.edit("shop.js", "/ RATE", "* RATE").verify())
    assert shop.edit("shop.js", "* RATE", "/ RATE").verify().tests.failed == 0
    assert "test-regressed" in findings(shop.edit("shop.js", "= 5", "= 2").verify())


def test_a_module_that_no_longer_loads_is_seen_though_no_test_enters_the_edit(tmp_path):
    shop = Shop(tmp_path)

    receipt = shop.edit("shop.js", 'return "b";', 'let a; let a; return "b";').verify()

    assert (receipt.verdict, receipt.tests.passed) == ("fail", 0)


def test_a_file_runs_again_if_it_read_the_source_or_started_a_process(tmp_path):
    checks = {
        "reader": "same(require('node:fs').readFileSync('shop.js', 'utf8').includes('price'), true)",
        "parent": "require('node:child_process').execSync('exit 0')",
        "server": "const s = require('node:http').createServer((_, r) => r.end()).listen(0);"
        "await fetch(`http://localhost:${s.address().port}`); s.close(); s.closeAllConnections()",
    }
    shop = Shop(tmp_path, checks=checks)

    shop.edit("shop.js", "count * 3", "3 * count").verify()

    assert shop.ran == {"price", "reader", "parent"}


def test_changed_data_has_every_file_run_again(tmp_path):
    shop = Shop(tmp_path, files={"rates.json": "[5]"})

    assert shop.write({"rates.json": "[6]"}).verify().tests.reused == 0


def test_spared_files_keep_their_coverage(tmp_path):
    other = {"other.js": "exports.half = (n) => {\n  return n / 2;\n};\n"}
    shop = Shop(tmp_path, checks={"half": "same(require('../other').half(8), 4)"}, files=other)
    shop.edit("other.js", "n / 2", "n >> 1").verify(probes=2)

    receipt = shop.edit("shop.js", "count * 3", "3 * count").verify(probes=2)

    assert receipt.tests.reused == 2
    assert receipt.regions == shop.verify(probes=2, cache=False).regions


def test_of_many_old_files_only_those_that_run_the_change_are_tried_on_base(tmp_path, monkeypatch):
    monkeypatch.setattr(new_tests_on_base, "MANY_FILES", 2)
    shop = Shop(tmp_path)
    shop.edit("shop.js", "count * 3", "count * 4").commit()

    receipt = shop.edit("shop.js", "count * 4", "count * 3").verify(base="HEAD", probes=1, cache=False)

    assert [(proof.name, proof.verdict) for proof in receipt.proofs] == [("price", "proves-change")]
    assert shop.log.read_text().split().count("tax") == 1


def test_a_quick_run_spares_the_packages_that_the_last_edit_cannot_reach(tmp_path):
    need("go")
    files, log = {"go.mod": "module shop\n\ngo 1.21\n"}, tmp_path / "log"
    for name in ("price", "tax", "idle"):
        files[f"{name}/code.go"] = f"package {name}\n\nfunc Of(n int) int {{ return n * 3 }}\n"
        files[f"{name}/code_test.go"] = (
            f'package {name}\n\nimport "testing"\n\n'
            "func TestOf(t *testing.T) {\n\tif Of(2) != 6 {\n\t\tt.Fail()\n\t}\n}\n"
        )
    shop = Logged(tmp_path / "shop", files)
    shop.log = log
    shop.edit("tax/code.go", "n * 3", "3 * n").verify(quick=True)

    tests = shop.edit("price/code.go", "n * 3", "3 * n").verify(quick=True).tests

    assert (tests.passed, tests.reused) == (2, 1)
    assert shop.edit("tax/code.go", "3 * n", "4 * n").verify(quick=True).verdict == "fail"
    assert shop.edit("tax/code.go", "4 * n", "3 * n").verify().tests.reused == 0
