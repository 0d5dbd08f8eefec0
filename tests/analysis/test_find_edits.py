import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provediff.analysis.comparison import compare
from provediff.analysis.edits import find_edits
from provediff.analysis.layout import Layout
from provediff.model.change import FileChange, Hunk
from provediff.model.edits import apply
from provediff.model.tree import MemoryTree
from provediff.toolchains import language_of


def edits_of(before, after, files=None):
    base, head = Layout(MemoryTree(before), []), Layout(MemoryTree(after), [])
    files = files or [
        FileChange(path if path in before else None, path if path in after else None)
        for path in {**before, **after}
        if before.get(path) != after.get(path)
    ]
    return find_edits(files, compare(files, base, head, lambda _: False).analysis.sources, base, head)


def patched(files, patches):
    changed = {
        path: None if own is None else apply(files.get(path, "").encode(), own).decode()
        for path, own in patches.items()
    }
    return {path: text for path, text in (files | changed).items() if text is not None}


def undoings(before, after):
    return [patched(after, edit.undone) for edit in edits_of(before, after).edits]


def statements(path, before, after):
    return [one for edit in edits_of({path: before}, {path: after}).edits for one in edit.statements]


def in_function(path, body):
    if path.endswith(".py"):
        return "def f(a, b):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    return f"function f(a, b) {{\n{body}\n}}\n"


@pytest.mark.parametrize(("type", "is_tried"), [("usize", False), ("i32", True)])
def test_rust_gets_a_negative_number_only_where_one_may_compile(type, is_tried):
    text = f"fn f(a: {type}) -> bool {{\n    a == 0\n}}\n"
    numbers = {one.replacement for each in statements("src/lib.rs", "", text) for one in each.breaks}
    assert (b"1" in numbers, b"-1" in numbers) == (True, is_tried)


def assert_parses(path, content):
    if path.endswith(".py"):
        compile(content, path, "exec")
    else:
        assert not language_of(path).rules.grammar.parse(path, content).errors, content


def broken(path, body, is_wanted=lambda fault: fault.harm != "wrong-value" and fault.kind != "part"):
    """The first line that each break changes, after checking that the file stays whole."""
    text = in_function(path, body)
    found = []
    for statement in statements(path, "", text):
        assert_parses(path, apply(text.encode(), statement.trap))
        for one in statement.breaks:
            content = apply(text.encode(), [one])
            assert_parses(path, content)
            assert content.count(b"\n") == text.count("\n")
            if is_wanted(one):
                found.append(content.decode().split("\n")[one.line - 1].strip())
    return found


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        (
            "m.py",
            "return a >= 5",
            ["return a > 5", "return a >= 6", "return a >= 4", "return True", "return False"],
        ),
        ("m.py", "return a // b", ["return a * b", "return 0"]),
        ("m.py", "return a + 'x'", ["return a + 'xX'", 'return ""']),
        ("m.py", "if a is None:\n    b.go()", ["if a is not None:", "pass"]),
        ("m.py", "c = a.go()", ["c = None"]),
        ("m.py", "raise ValueError('bad ' + a)", ["pass"]),
        ("m.py", "return a if a > b else b", ["return a if not (a > b) else b", "return None"]),
        ("m.py", "a.get(b, timeout=3 * 60)", ["a.get(b, timeout=3 / 60)", "pass"]),
        ("m.py", "for c in a:\n    if c:\n        continue", ["for c in []:", "if not (c):"]),
        (
            "m.js",
            "if (a && b) a.go(true)",
            [
                "if (a || b) a.go(true)",
                "if (a && b) a.go(false)",
                "if (!(a && b)) a.go(true)",
                "if (a && b) {}",
            ],
        ),
        ("m.js", "return a-0", ["return a-1", "return a- -1", "return 0"]),
        ("m.js", "return a.substring(0)", ["return a.substring(1)", "return undefined"]),
        ("m.ts", "const c: 'k' | 2 = a as 'k'; return", ["const c: 'k' | 2 = undefined!; return"]),
    ],
)
def test_code_is_broken_in_the_ways_that_a_test_could_notice(path, body, expected):
    assert broken(path, body) == expected


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("m.py", "logger.info('got %s', a + 1)"),
        ("m.py", "if a > 1:\n    warnings.warn('old', stacklevel=2)"),
        ("m.py", "assert a > 0, 'positive'"),
        ("m.py", "if a:\n    log.debug('a')\nreturn None"),
        ("m.js", "console.log('a', 1)\nreturn"),
    ],
)
def test_what_nobody_tests_is_not_broken(path, body):
    assert broken(path, body) == []


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        (
            "m.py",
            "return a and not (b or a.c)",
            ["True and not (b or a.c)", "(False or a.c)", "(b or False)"],
        ),
        ("m.js", "if (a || !b) return 1", ["if (false || !b)", "if (a || false)"]),
        ("m.py", "return a or 'none'", []),
        ("m.js", "return a || []", []),
    ],
)
def test_each_part_of_a_condition_is_left_out(path, body, expected):
    found = broken(path, body, lambda fault: fault.kind == "part")

    assert all(part in line for part, line in zip(expected, found, strict=True))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("m.py", "def f(a, b):\n    a.put(b, 3, *b, mode=b.mode, timeout=b.wait)\n", ["b", "b.mode"]),
        ("m.py", "def f(a):\n    return a.close()\n", []),
        ("m.py", "def f(a):\n    return ValueError(a)\n", ["ValueError(a)"]),
        ("m.ts", "export const f = async (a) => await a.put(`k${a}`, () => 1)\n", ["await", "`k${a}`"]),
        (
            "M.java",
            'class M {\n int f(S a) {\n  a.put("k" + a, a);\n  return a.n;\n }\n}\n',
            ['"k" + a', "a.n"],
        ),
        ("m.go", 'package m\nfunc f(a S) {\n\ta.Put("k", a)\n}\n', ['"k"']),
    ],
)
def test_results_and_arguments_get_wrong_values(path, text, expected):
    faults = [one for each in statements(path, "", text) for one in each.breaks if one.harm == "wrong-value"]

    for fault, start in zip(faults, expected, strict=True):
        assert text[fault.start : fault.end].startswith(start)
        assert_parses(path, apply(text.encode(), [fault]))


def test_only_the_rewritten_part_and_argument_of_old_code_are_broken():
    text = in_function("m.py", "if a and b.old:\n    a.put(a, b.old)")
    found = statements("m.py", text, text.replace("old", "new"))

    assert [one.description for each in found for one in each.breaks if one.kind in ("part", "argument")] == [
        "`b.new` to `True`",
        "passes another value instead of `b.new`",
    ]


def test_the_changed_token_is_broken_first():
    text = in_function("m.py", "return a > 3 and b * 7")
    [statement] = statements("m.py", text, text.replace("7", "8"))
    assert statement.breaks[0].description == "`8` to `9` in `b * 8`"
    assert (statement.function.name, statement.function.is_new, statement.is_new) == ("f", False, False)


def test_a_long_literal_is_narrowed_to_its_changed_row():
    text = "RATES = {\n" + "".join(f"    'k{n}': {n}0,\n" for n in range(1, 8)) + "}\n"
    found = edits_of({"m.py": text}, {"m.py": text.replace("40", "45")})
    [statement] = found.edits[0].statements
    assert (statement.line, statement.end_line, {one.line for one in statement.breaks}) == (5, 5, {5})
    assert not found.trapped


def test_a_helper_its_import_and_its_caller_are_one_edit():
    before = {"app.py": "def run(x):\n    return x\n", "kit.py": "A = 1\n"}
    after = {
        "app.py": "from kit import half\ndef run(x):\n    return half(x)\n",
        "kit.py": "A = 1\ndef half(x):\n    return x / 2\n",
    }
    assert undoings(before, after) == [before]


def test_a_new_file_goes_and_a_deleted_one_comes_back_with_their_user():
    before = {
        "a.js": "import { p } from './old.js'\nexport const f = () => p()\n",
        "old.js": "export const p = () => 1\n",
    }
    after = {
        "a.js": "import { q } from './new.js'\nexport const f = () => q()\n",
        "new.js": "export const q = () => 2\n",
    }
    assert undoings(before, after) == [before]


def test_a_new_parameter_goes_with_its_uses_and_callers():
    text = "def f(a{}):\n    a += 1\n    return a{}\n\ndef g():\n    return f(1{})\n"
    before = {"m.py": text.format("", "", "")}
    assert undoings(before, {"m.py": text.format(", b", " * b", ", 2")}) == [before]


@pytest.mark.parametrize("exports", ["module.exports = {{ {} }}\n", "export {{ {} }}\n"])
def test_new_functions_that_share_an_export_list_are_undone_by_name(exports):
    def module(names):
        code = "".join(f"function {name}() {{\n  return {ord(name)}\n}}\n" for name in names)
        return {"m.js": code + exports.format(", ".join(names))}

    def words(files):
        return files["m.js"].replace(",", " ").split()

    assert [words(one) for one in undoings(module("a"), module("abc"))] == [
        words(module(n)) for n in ("ac", "ab")
    ]


def test_an_import_that_two_edits_share_is_undone_by_name():
    text = "from math import {}\ndef f(x):\n    return {}(x)\ndef g(x):\n    return {}(x)\n"
    results = undoings(
        {"m.py": text.format("sin, cos", "sin", "cos")}, {"m.py": text.format("exp, log1p", "exp", "log1p")}
    )
    values = []
    for files in results:
        exec(files["m.py"], scope := {})
        values.append((scope["f"](0), scope["g"](0)))
    assert values == [(0, 0), (1, 1)]


def test_a_wrapper_is_undone_with_its_end():
    before = {"m.js": in_function("m.js", "a()\nb()")}
    assert undoings(before, {"m.js": in_function("m.js", "try {\na()\nb()\n} catch { b(1) }")}) == [before]


def test_an_extracted_function_is_not_new():
    before = "def f(a):\n    total = a * 3 + 1\n    return total\n"
    after = "def g(a):\n    total = a * 3 + 1\n    return total\n\ndef f(a):\n    return g(a)\n"
    assert undoings({"m.py": before}, {"m.py": after})[0]["m.py"].split() == before.split()
    assert [one.is_new for one in statements("m.py", before, after)] == [False] * 3


def test_a_hoisted_table_is_judged_where_it_is_used():
    rows = "'one': 1,\n'two': 2,\n'three': 3,\n}"
    before = in_function("m.py", f"t = {{\n{rows}\nb.go()\nreturn t[a]")
    after = f"T = {{\n{rows}\n" + in_function("m.py", "b.go()\nreturn T[a]")
    [edit] = edits_of({"m.py": before}, {"m.py": after}).edits
    assert [one.code for one in edit.statements if one.breaks] == ["return T[a]"]


def test_a_reworded_line_that_moved_is_no_deletion():
    before = in_function("m.py", "c = a\nb.go()\nc += sum(x.size for x in b)\nreturn c")
    after = in_function("m.py", "c = a + sum(x.size for x in b)\nb.go()\nreturn c")
    assert [one.line for one in statements("m.py", before, after)] == [2]


def test_a_deleted_check_is_shown_on_its_neighbour_without_breaks():
    before, after = (in_function("m.py", body) for body in ("if a:\n    b.go()\nreturn 1", "return 1"))
    [statement] = statements("m.py", before, after)
    assert (statement.code, statement.stands_for_deletion, statement.breaks) == ("return 1", True, ())
    assert undoings({"m.py": before}, {"m.py": after}) == [{"m.py": before}]


def test_inline_tests_stay_when_an_edit_is_undone():
    text = (
        "export const f = () => {}\nif (import.meta.vitest) {{\n  it('f', () => expect(f()).toBe({}))\n}}\n"
    )
    assert undoings({"m.ts": text.format(1, 1)}, {"m.ts": text.format(2, 2)}) == [{"m.ts": text.format(1, 2)}]


def test_a_renamed_file_gets_its_name_back_with_its_importer():
    before = {"old.py": "A = 1\n", "app.py": "from old import A\nB = A\n"}
    after = {"new.py": "A = 1\n", "app.py": "from new import A\nB = A\n"}
    [edit] = edits_of(before, after, [FileChange("old.py", "new.py"), FileChange("app.py", "app.py")]).edits
    assert patched(after, edit.undone) == before


def test_a_file_without_a_language_has_an_edit_for_each_hunk():
    before, after = {"src/q.sql": "a\nb\nc\n"}, {"src/q.sql": "x\nb\n"}
    found = edits_of(
        before, after, [FileChange("src/q.sql", "src/q.sql", (Hunk(1, 1, 1, 1), Hunk(3, 1, 3, 0)))]
    )
    assert [patched(after, edit.undone)["src/q.sql"] for edit in found.edits] == ["a\nb\n", "x\nb\nc\n"]


@pytest.mark.parametrize(
    "body", ["return a + 1", "'Doc.'\nif a:\n    return 1", "for c in [a]:\n    return 1"]
)
def test_traps_raise_only_when_the_function_is_called(body):
    after = {"m.py": in_function("m.py", body)}
    found = edits_of({"m.py": in_function("m.py", "pass")}, after)
    entry = patched(after, found.trapped)["m.py"]
    assert all(line.strip() in entry for line in body.split("\n"))
    for text in [entry, *(patched(after, {"m.py": s.trap})["m.py"] for s in found.edits[0].statements)]:
        exec(text, scope := {})
        with pytest.raises(Exception, match="trap"):
            scope["f"](1, 2)


@pytest.mark.parametrize(("path", "is_undone"), [("shop/words.json", True), ("shop/words.po", False)])
def test_data_that_may_be_compiled_is_not_undone_to_question_a_proof(path, is_undone):
    code = {"shop/__init__.py": f"open('{path}')\n"}
    edits = edits_of(code | {path: '"one"\n'}, code | {path: '"two"\n'})

    assert (len(edits.edits), bool(edits.commented_out)) == (1, is_undone)


def commented_out(path, before, after):
    return patched({path: after}, edits_of({path: before}, {path: after}).commented_out)[path]


def test_undoing_everything_keeps_the_new_text_and_the_new_version():
    text = '__version__ = "1.0.{}"\nLIMIT = {}\n'

    assert commented_out("m.py", text.format(0, 5), text.format(1, 9)) == (
        '__version__ = "1.0.1"\n# LIMIT = 9\nLIMIT =  5\n'
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m.py", 'PROMPT = """\nBe kind.\n{}\nBe brief.\n"""\n'),
        ("m.js", "export const prompt = `\nBe kind.\n{}\nBe brief.\n`\n"),
        ("m.jsx", "export const page = (\n<p>\n{}\n</p>\n)\n"),
    ],
)
def test_the_new_text_is_not_kept_where_it_would_be_a_value(path, text):
    assert commented_out(path, text.format("Never"), text.format("Always")) == text.format("Never")


BODIES = {
    "m.py": [
        "a += 1",
        "a = abs(a -\n    2)",
        "if a > 2:\n    a = 0",
        "if b:\n    a *= 2\nelse:\n    b = 1",
        "",
        "# c",
    ],
    "m.ts": [
        "a += 1",
        "a = g(a -\n2)",
        "if (a > 2) {\na = 0\n}",
        "if (b) a *= 2\nelse b = 1",
        "",
        "b = () => a",
    ],
}
MODULES = st.dictionaries(st.sampled_from("fghk"), st.lists(st.integers(0, 5), max_size=4), min_size=1)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(BODIES)), MODULES, MODULES, st.sampled_from(["\n", "\r\n"]))
def test_any_change_is_undone_by_its_edits_and_every_probe_parses(path, old, new, newline):
    def write(module):
        bodies = {
            name: "\n".join([*(BODIES[path][n] for n in picks), "return a"]) for name, picks in module.items()
        }
        text = "\n".join(in_function(path, body).replace(" f(", f" {name}(") for name, body in bodies.items())
        return text.replace("\n", newline).encode()

    before, after = write(old), write(old | new)
    edits = edits_of({path: before}, {path: after}).edits
    found = [one for edit in edits for one in edit.statements]
    lines = [line for one in found for line in range(one.line, one.end_line + 1)]
    assert len(lines) == len(set(lines))
    probes = [edit.undone[path] for edit in edits] + [one.trap for one in found]
    for patches in probes + [[one] for statement in found for one in statement.breaks]:
        assert_parses(path, apply(after, patches))
    everything = sorted(
        (patch for edit in edits for patch in edit.undone[path]), key=lambda p: (p.start, p.end)
    )
    assert not language_of(path).compare(path, before, apply(after, everything)).behaviour
    as_comments = edits_of({path: before}, {path: after}).commented_out.get(path, ())
    assert not language_of(path).compare(path, before, apply(after, as_comments)).behaviour


@pytest.mark.parametrize(
    ("path", "before", "after", "is_new"),
    [
        ("a.js", "return /^[1,2]$/.test(a);", "return /^[12]$/.test(a);", True),
        ("a.js", "return /^[12]$/.test(a);", "const code = /^[12]$/;\nreturn code.test(a);", False),
        ("a.py", "return b.match(r'\\d+', a)", "return b.match(r'\\d*', a)", True),
        ("a.py", "return a + 'one'", "return a + 'two'", False),
    ],
)
def test_a_pattern_is_new_only_if_base_does_not_have_it(path, before, after, is_new):
    found = statements(path, in_function(path, before), in_function(path, after))

    assert any(each.has_new_pattern for each in found) is is_new
