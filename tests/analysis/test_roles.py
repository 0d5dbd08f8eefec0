import pytest

from provediff.analysis.layout import Layout
from provediff.model.project import Project
from provediff.model.tree import MemoryTree

PY_TEST = "def test_it():\n    assert 1 + 1 == 2\n"
JS_TEST = "it('adds', () => { expect(1 + 1).toBe(2) })\n"
USES_SHOP = "from shop import cart\n"
SHOP = {"shop/__init__.py": ("source", ""), "shop/cart.py": ("source", "")}

# Each tree maps a path to its role, or to its role and content.
TREES = {
    "a conventional test folder": {
        **SHOP,
        "conftest.py": "support",
        "tests/test_cart.py": ("test", PY_TEST),
        "tests/regressions.py": ("test", PY_TEST),
        "tests/builders.py": "support",
        "tests/data/order.json": "support",
        "tests/fixtures/app/sample.py": ("support", PY_TEST),
        "tests/fixtures/node_modules/a/index.js": "support",
        "tests/golden/order.txt": "snapshot",
        "tests/__snapshots__/test_cart.ambr": "snapshot",
    },
    "source imports from the test folder": {
        "shop.py": ("source", "from tests import rates"),
        "tests/rates.py": ("source", "from . import tables"),
        "tests/tables.py": "source",
        "tests/other.py": "support",
    },
    "source with the name of a test": {
        "shop/__init__.py": ("source", "from . import test_utils, testing, test_link"),
        "shop/test_utils.py": "source",
        "shop/test_mode.py": "source",
        "shop/testing.py": ("source", "import pytest"),
        "shop/test_link.py": ("source", PY_TEST),
        "shop/probe.py": ("source", PY_TEST),
        "shop/test/client.py": "source",
    },
    "tests that are only declared in a loop": {
        "lib/cart.js": ("source", "if (a) {\n  test(pattern)\n}\n"),
        "test/rows.js": ("test", "for (const row of rows) {\n  it(row.title, () => {})\n}\n"),
        "test/short.js": ("test", "rows.forEach((row) => it(`${row}`, () => {}))\n"),
        "test/shared.js": ("support", "module.exports = () => {\n  " + JS_TEST + "}\n"),
    },
    "a test folder called checks": {
        **SHOP,
        "checks/cart_rules.py": ("test", USES_SHOP + "import orders\n" + PY_TEST),
        "checks/orders.py": "support",
        "checks/orders.csv": "support",
    },
    "a test folder called testing": {
        "testing/test_cart.py": ("test", "import orders\n" + PY_TEST),
        "testing/orders.py": "support",
        "bench/speed.py": ("inert", "import pytest\n" + PY_TEST),
    },
    "a test folder of any name": {
        "lib/cart.js": "source",
        "proofs/totals.js": ("test", "require('../lib/cart'); require('./orders')\n" + JS_TEST),
        "proofs/orders.js": "support",
    },
    "test files named in the settings": {
        **SHOP,
        "pytest.ini": ("inert", "[pytest]\npython_files = should_*.py\n"),
        "rules/should_add.py": ("test", USES_SHOP + "def should_add(): ..."),
        "rules/orders.json": "support",
    },
    "a product with a test-like name": {
        "verifier/core.py": "source",
        "verifier/utils.py": "source",
        "verifier/test_all.py": ("test", "from verifier import core\n" + PY_TEST),
    },
    "a tool whose test also uses the library": {
        **SHOP,
        "tools/release.py": "source",
        "tools/publish.py": "source",
        "tools/test_all.py": ("test", USES_SHOP + "import release\n" + PY_TEST),
    },
    "tests beside their sources": {
        "src/cart.ts": "source",
        "src/tax.ts": "source",
        "src/cart.test.ts": ("test", "import './render'\nimport './cart'\n" + JS_TEST),
        "src/render.ts": ("support", "import { vi } from 'vitest'"),
        "src/rates.json": "data",
        "src/app.config.ts": "source",
        "src/spec/parse.ts": "source",
        "src/spec/parse.test.ts": ("test", JS_TEST),
        "src/__mocks__/tax.ts": "support",
        "src/Cart.vue": "source",
    },
    "a plug-in for the runner": {
        "pytest_shop/__init__.py": "source",
        "pytest_shop/fixtures.py": ("source", "import pytest"),
        "tests/test_it.py": ("test", "import pytest_shop.fixtures\n" + PY_TEST),
    },
    "fixtures beside the test folder": {
        "test/cart.js": ("test", "read('fixtures/order.json')\n" + JS_TEST),
        "fixtures/order.json": "support",
    },
    "fixtures that the program reads": {
        "seed.js": ("source", "read('fixtures/order.json')"),
        "test/cart.js": ("test", "read('fixtures/order.json')\n" + JS_TEST),
        "fixtures/order.json": "data",
    },
    "fixtures amid the source": {
        "src/keys/keys.ts": ("source", "import seed from './fixtures/seed.json'"),
        "src/keys/keys.spec.ts": (
            "test",
            f"import './fixtures/key.json'\nimport './fixtures/seed.json'\n{JS_TEST}",
        ),
        "src/keys/fixtures/key.json": "support",
        "src/keys/fixtures/seed.json": "data",
        "src/keys/fixtures/loaded_by_name.json": "data",
    },
    "lists at the top": {
        "pyproject.toml": "inert",
        "shop.py": ("source", "open('stop_words.txt')"),
        "stop_words.txt": "data",
        "spelling.txt": "inert",
        "docs/conf.py": ("inert", "words = '../spelling.txt'"),
        "lists/colours.txt": "data",
    },
    "files that are not behaviour": {
        **dict.fromkeys(["README.md", "LICENSE", "docs/conf.py", "examples/a.js", "setup.py"], "inert"),
        **dict.fromkeys([".github/ci.yml", "vite.config.ts", "dist/a.js", "a/b_pb2.py", "a/b.pyi"], "inert"),
        **dict.fromkeys(["snap/snapcraft.yaml", "a/__bench__/speed.ts", "a/__demos__/show.ts"], "inert"),
        **dict.fromkeys(["aqua/aqua.yaml", "aqua/imports/lint.yaml", "devbox.json"], "inert"),
        **dict.fromkeys(["rates/rates.yaml", "a/aqua/aqua.yaml"], "data"),
        "a/bench/seat.ts": "source",
        "a/client.py": ("inert", "# Generated by a tool. DO NOT EDIT.\nx = 1"),
        "a/api.ts": ("inert", "/** Generated from a schema.\n * Do not make direct changes. */\nf()"),
        "a/map.ts": ("inert", "// This file is generated. Your edits will be overwritten.\nf()"),
        "a/ids.ts": ("source", "// Ids are generated here. Unsaved changes will be lost.\nf()"),
        "a/writer.py": ("source", "HEADER = '# Generated by a tool. DO NOT EDIT.'"),
        "a/__init__.py": "source",
        "a/setup.py": "source",
        "a/docs/render.py": "source",
        "a/templates/mail.md": "data",
        "bin/shop": ("source", "#!/bin/sh\n"),
    },
    "other languages": {
        "src/test/java/CartTest.java": "test",
        "src/test/java/Orders.java": "support",
        "src/test/resources/order.json": "support",
        "src/main/java/test/AbTest.java": "source",
        "cart/cart_test.go": "test",
        "cart/testdata/order.go": "support",
        "test/server.go": "source",
        "Cargo.toml": ("inert", '[package]\nname = "cart"\n'),
        "tests/totals.rs": ("test", "#[test]\nfn adds() {}"),
        "tests/common/mod.rs": "support",
        "spec/cart_spec.rb": ("test", "RSpec.describe Cart do\n  it 'adds' do\n  end\nend\n"),
        "spec/spec_helper.rb": "support",
        "lib/spec/parser.rb": "source",
        "Shop.Tests/Orders.cs": "support",
        "Shop/SpeedTest.cs": "source",
        "Tests/ShopTests/CartTests.swift": "test",
    },
}


@pytest.mark.parametrize("name", TREES)
def test_every_file_gets_its_role(name):
    files = {path: (value, "") if isinstance(value, str) else value for path, value in TREES[name].items()}
    layout = Layout(MemoryTree({path: text for path, (_, text) in files.items()}), [Project("", "any")])
    assert {path: layout.role(path) for path in files} == {path: role for path, (role, _) in files.items()}
    assert layout.test_files() == sorted(path for path, (role, _) in files.items() if role == "test")


def test_the_root_of_a_project_is_never_a_test_folder():
    tree = MemoryTree({"e2e/driver.js": "", "e2e/login.test.js": JS_TEST})
    assert Layout(tree, [Project("", "node")]).role("e2e/driver.js") == "support"
    assert Layout(tree, [Project("e2e", "node")]).role("e2e/driver.js") == "source"


def test_a_setup_file_is_support_unless_source_imports_it():
    tree = MemoryTree({"src/boot.js": "", "src/shim.js": "", "src/index.js": "import './shim.js'"})
    layout = Layout(tree, [], ["src/boot.js", "src/shim.js"])
    assert (layout.role("src/boot.js"), layout.role("src/shim.js")) == ("support", "source")


@pytest.mark.parametrize("name", ["t", "tap"])
def test_a_file_that_calls_taps_own_test_method_is_a_test(name):
    text = f"const {name} = require('tap')\n\n{name}.test('adds', async (t) => t.equal(1, 1))\n"
    layout = Layout(MemoryTree({"package.json": "{}", "test/add.js": text}), [Project("", "node")])
    assert layout.role("test/add.js") == "test"
