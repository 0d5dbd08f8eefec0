import pytest

from provediff.model.inputs import Term
from tests.toolchains.javascript.witnesses.bench import call, evaluated, marked, number, start, text

LIBRARY = """
class Refused extends Error {}
class Cart {
  constructor() { this._items = [1]; this.name = "mine"; }
  get size() { return this._items.length; }
  add(cents) { this._items.push(cents); }
}
module.exports = {
  big: (n) => (n > 5000 ? "big" : "small"),
  refuse() { throw new TypeError("no"); },
  own() { throw new Refused("no"); },
  crash: (value) => value.a.b,
  spin() { for (;;); },
  stall: () => new Promise(() => {}),
  later: async (n) => n,
  leave: () => process.exit(1),
  sort: (items) => items.sort(),
  pollute() { Object.prototype.admin = true; },
  admin: () => ({}).admin,
  cart: () => new Cart(),
  *count() { for (let n = 0; ; n++) yield n; },
  chance: () => [Math.random(), new Date().getFullYear()],
  pad: (value, { width } = {}) => value,
  nothing: () => null,
  where: () => ({ file: __filename, depth: process.cwd().split("/").length }),
  written: () => require("fs").statSync(__filename).mtime.getFullYear(),
  each: (visit) => [7, 8].forEach((n) => visit(n)),
};
"""
RESULT = Term("result", "0")
INPUTS = {
    **{name: (call(name),) for name in ("refuse", "own", "absent", "spin", "leave", "pollute", "admin")},
    **{name: (call(name),) for name in ("cart", "count", "chance", "where", "written")},
    "big": (call("big", number(7)),),
    "crash": (call("crash", number(1)),),
    "stall": (Term("await", "", (call("stall"),)),),
    "later": (Term("await", "", (call("later", number(3)),)),),
    "sort": (call("sort", Term("list", "", (number(2), number(1)))),),
    "pad": (call("pad", text("a")),),
    "each": (call("each", Term("code", "(n) => { sum += n; }", (Term("named", "sum", (number(0),)),))),),
    "dead end": (call("nothing"), Term("member", "a", (RESULT,))),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    library = marked("lib.js", LIBRARY)[0]
    readings = evaluated(tmp_path_factory.mktemp("lib"), library, list(INPUTS.values()), describes=True)
    return dict(zip(INPUTS, readings, strict=True))


def shown(reading):
    return {view: seen.text for view, seen in reading.views.items()}


def test_an_error_is_a_refusal_a_crash_or_a_lack(read):
    errors = {name: read[name].views["§0"] for name in ("refuse", "own", "crash", "absent")}

    assert {name: (each.sort, each.text) for name, each in errors.items()} == {
        "refuse": ("refusal", "TypeError"),
        "own": ("refusal", "Refused"),
        "crash": ("crash", "TypeError"),
        "absent": ("lack", "TypeError"),
    }


def test_an_input_that_hangs_or_exits_does_not_stop_the_next(read):
    assert read["spin"].views == read["stall"].views == {}
    assert read["leave"].stopped == "§0"
    assert shown(read["later"])["§0"] == "3"


def test_arguments_are_seen_after_the_call(read):
    assert shown(read["sort"]).items() >= {"§0": "[1, 2]", "§1": "[1, 2]", "§0 === §1": "true"}.items()


def test_what_a_callback_changes_is_seen(read):
    assert shown(read["each"])["sum"] == "15"


def test_an_option_that_the_call_leaves_out_is_offered(read):
    assert read["pad"].options == {0: (Term("map", "", (text("width"), Term("truth", "true"))),)}


def test_a_polluted_prototype_is_seen_and_cleaned(read):
    assert shown(read["pollute"])["Object.keys(Object.prototype)"] == '["admin"]'
    assert shown(read["admin"])["§0"] == "undefined"


def test_only_public_parts_are_seen_and_offered(read):
    views = {view: seen for view, seen in shown(read["cart"]).items() if "§" in view}

    assert views == {"§0": "Cart", "§0.size": "1", "§0.name": '"mine"'}
    assert [offer.parts[0].text for offer in read["cart"].offers] == ["add"]
    assert read["cart"].hidden


def test_an_endless_iterator_shows_its_first_items(read):
    assert str(list(range(30))) in shown(read["count"]).values()


def test_a_step_on_null_is_no_error_of_the_projects(read):
    assert not read["dead end"].stopped
    assert shown(read["dead end"])["§0"] == "null"


def test_marks_and_comparisons_guide_the_search(read):
    assert read["big"].marks
    assert read["big"].compared == ((number(7), number(5000)),)


def test_again_has_another_chance_and_clock(read, tmp_path):
    (again,) = evaluated(tmp_path, LIBRARY, [INPUTS["chance"]], again=True)
    first, second = (shown(each)["§0"].strip("[]").split(", ") for each in (read["chance"], again))

    assert first[0] != second[0]
    assert first[1] < second[1]


def test_again_has_files_of_another_time(read, tmp_path):
    (again,) = evaluated(tmp_path, LIBRARY, [INPUTS["written"]], again=True)

    assert int(shown(read["written"])["§0"]) < int(shown(again)["§0"])


def test_no_view_rests_on_where_a_side_is_checked_out(read, tmp_path):
    (again,) = evaluated(tmp_path, LIBRARY, [INPUTS["where"]], again=True)

    assert again.views["§0"].sort == again.views["§0.file"].sort == "object"
    assert shown(again)["§0.depth"] != shown(read["where"])["§0.depth"]


def test_marked_code_does_as_before_with_no_mailbox(tmp_path):
    code = """function f(rows) {
  "use strict";
  outer: for (const row of rows) for (const n of row) if (n < 0) continue outer; else rows.last = n
  class A { x; m() { return!this.x && 1 } }
  switch (rows.length) { case 0: return 0; default: }
  return [{ get a() { return rows.last } }.a, new A().m(), this];
}
console.log(JSON.stringify(f([[1, -1, 2], [3]])));
"""
    content, marks = marked("lib.js", code)

    with start(tmp_path, {"lib.js": content}, "lib.js") as process:
        assert process.communicate()[0] == "[3,1,null]\n"
    assert {mark.role for mark in marks} == {"entry", "statement", "true", "false"}


def test_typescript_keeps_its_lines_and_hides_its_private_members():
    content = marked("lib.ts", "/** A cart. */\nexport class A {\n  private readonly items = [];\n}\n")[0]

    assert content.splitlines()[:2] == [b"/** A cart. */// @ts-nocheck", b"export class A {"]
    assert b'concat(["items"])' in content
