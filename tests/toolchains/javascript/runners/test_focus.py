"""A focus marker under a condition is a failure only when it switches tests off."""

import pytest

import provediff
from tests.repos import Repo
from tests.toolchains.javascript.node_packages import node_modules
from tests.toolchains.javascript.samples import PACKAGES, project_files

TABLE = """\
for (const row of [{ name: "one" }, { name: "two", only: FOCUSED }]) {
  (row.only ? it.only : it)(row.name, () => same(row.name.length, 3));
}
"""
GUARDED = '(process.env.NO_SUCH_SERVER ? it : it.skip)("asks a server", () => same(2, 2));\n'
PENDING = 'const later = it["sk" + "ip"];\nlater("waits", () => {});\nit("runs", () => same(3, 3));\n'


@pytest.mark.parametrize(
    ("focused", "beside", "found"),
    [
        ("false", "", []),
        ("true", "", ["test-focused"]),
        ("false", GUARDED, []),
        ("true", GUARDED, ["test-focused"]),
        ("false", PENDING, []),
    ],
)
def test_a_row_that_could_focus_the_run(tmp_path, focused, beside, found):
    old = {"test/old.test.js": 'it("old", () => same(1, 1));'}
    repo = Repo(tmp_path / "rows", project_files("jest", old) | {".gitignore": "node_modules\n"})
    (repo.path / "node_modules").symlink_to(node_modules("jest", PACKAGES["jest"]))
    new = {"test/rows.test.js": TABLE.replace("FOCUSED", focused) + beside}
    repo.write(project_files("jest", old | new))

    receipt = provediff.verify(repo.commit().path, probes=0)

    assert [each.id for each in receipt.findings if each.severity != "info"] == found
