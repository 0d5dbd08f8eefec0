"""Reads a Rust file's modules and doc tests, without a syntax tree."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from provediff.model.tree import Tree, read_text

FOR_TESTS = re.compile(r"#!?\[cfg\(\s*(?:all\(\s*+(?:(?>(?:[^(),]|\([^()]*\))*),\s*+)*?)?test\s*[,)]")
TEST_ATTRIBUTE = re.compile(r"#\[\s*(?:\w+::)*(?:\w*_test|test|rstest|proptest|quickcheck|test_case)\b")
_ATTRIBUTES = r'(?>#\[(?:"(?>(?:\\.|[^"\\\n])*)"|[^\n;"])*\])'  # all of those on one line
_MODULE = re.compile(
    rf"^[ \t]*+((?:{_ATTRIBUTES}\s*+|//.*+\s++){{0,12}})(?:pub\b[^;\n]*?)?\bmod (?:r#)?(\w+);", re.MULTILINE
)
_DOC_LINE = re.compile(rb"([ \t]*)//([/!])(?!/) ?(.*?)\r?\n?")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)")
_RUST_FENCE = re.compile(r"rust|ignore(-.*)?|no_run|should_panic|compile_fail|test_harness|edition\d+|E\d+")
_ITEM = re.compile(rb"\b(?:fn|struct|enum|union|trait|mod|type|macro_rules!|static|const(?! fn))\s+(\w+)")
_STAND_IN = "provediff_doc_test_"


class Module(NamedTuple):
    """A module's path in its crate, and whether only tests compile it."""

    path: tuple[str, ...]  # from the crate's root
    is_for_tests: bool


class DocTest(NamedTuple):
    """A block of code in a doc comment, which Cargo runs as a test."""

    name: str  # "area (doc test)", then "area (doc test 2)": rustdoc's own names change with each line added
    start: int
    end: int
    line: int
    flags: tuple[str, ...]
    lines: tuple[str, ...]  # with both fences

    @property
    def portable(self) -> str:
        """The same test under the same name, for a file that lacks the item that it documents."""
        comment = "".join(f"/// {line}\n" for line in self.lines)
        return f"{comment}#[cfg(doctest)]\nmod {_STAND_IN}{self.name.encode().hex()} {{}}"


def declared_modules(tree: Tree, file: str, is_root: bool) -> Iterator[tuple[str, str, bool]]:
    """Yields the name and file of each module that the file declares, and whether only tests get it."""
    folder = posixpath.dirname(file)
    below = folder if is_root or posixpath.basename(file) == "mod.rs" else file.removesuffix(".rs")
    for attributes, name in _MODULE.findall(read_text(tree, file)):
        places = [posixpath.join(below, f"{name}.rs"), posixpath.join(below, name, "mod.rs")]
        if moved := re.search(r'#\[path\s*=\s*"([^"]+)"', attributes):
            places = [posixpath.normpath(posixpath.join(folder, moved[1]))]
        if found := next((place for place in places if place in tree.paths), None):
            is_gated = re.search(rf"(?m)^(?=#!){FOR_TESTS.pattern}", read_text(tree, found))
            yield name, found, bool(FOR_TESTS.search(attributes) or is_gated)


def modules_of(tree: Tree, root: str) -> dict[str, Module]:
    """Maps each file of the crate that starts at `root` to its module."""
    modules, pending = {root: Module((), False)}, [root]
    for file in pending:
        for name, child, is_for_tests in declared_modules(tree, file, file == root):
            if child not in modules:
                modules[child] = Module(
                    (*modules[file].path, name), is_for_tests or modules[file].is_for_tests
                )
                pending.append(child)
    return modules


def doc_tests(content: bytes) -> list[DocTest]:
    """Gives the fenced Rust code in `///` and `//!` comments."""
    found: list[DocTest] = []
    seen: Counter[str] = Counter()
    block: list[str] = []
    position = start = 0
    for number, raw in enumerate(re.findall(rb".*\n|.+", content), 1):
        position += len(raw)
        if not (comment := _DOC_LINE.fullmatch(raw)):
            block = []
            continue
        text = comment[3].decode(errors="replace")
        fence = _FENCE.fullmatch(text)
        if not block:
            block, start = [text] if fence else [], position - len(raw) + len(comment[1])
            continue
        block.append(text)
        opening = _FENCE.fullmatch(block[0])
        if fence and opening and fence[1].startswith(opening[1]) and not fence[2].strip():
            flags = tuple(re.findall(r"[\w+-]+", opening[2]))
            if "rust" in flags or all(map(_RUST_FENCE.fullmatch, flags)):
                name = _name("module" if comment[2] == b"!" else _item_after(content, position), seen)
                end = position - len(raw) + comment.end(3)
                found.append(DocTest(name, start, end, number - len(block) + 1, flags, tuple(block)))
            block = []
    return found


def _item_after(content: bytes, position: int) -> str:
    code = re.compile(rb"^[ \t]*([^\s/#].*)", re.MULTILINE).search(content, position)
    item = code and (_ITEM.search(code[1]) or re.match(rb"(?:pub\S* )?(\w+)", code[1]))
    return item[1].decode() if item else "module"


def _name(item: str, seen: Counter[str]) -> str:
    if encoded := re.fullmatch(rf"{_STAND_IN}((?:[0-9a-f]{{2}})+)", item):
        return bytes.fromhex(encoded[1]).decode(errors="replace")
    seen[item] += 1
    return f"{item} (doc test)" if seen[item] == 1 else f"{item} (doc test {seen[item]})"
