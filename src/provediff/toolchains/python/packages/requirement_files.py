"""Reads pip's requirements files, and the lists in tox's settings that are written like them."""

import re
from posixpath import dirname

from msgspec import Struct
from msgspec.structs import replace

from provediff.formats.documents import ini_sections, strings, table, toml_table
from provediff.model.tree import Tree, join, read_text
from provediff.toolchains.python.packages.manifests import normal
from provediff.toolchains.python.packages.needs import Need, parse
from provediff.toolkit.packages.layout import resolve

_OPTION = re.compile(r"(-[rcif]|--(?:requirement|constraint|(?:extra-)?index-url|find-links))[ =]*(\S+)")
_HASH = re.compile(r"\s--hash[= ](\S+)")
# The default environment, and those that differ from it only in their Python, such as `py{311,312}`.
_TOX_DEFAULT = re.compile(r"testenv(:tests?|:[{,]*(py|3\.)(py|[\d.{}, ]|(?<=\d)-(?=\d))*(-tests?)?)?")
_TOX_CONDITION = re.compile(r"([\w!,{}. -]+):\s+(.*)")


class Listed(Struct):
    """What requirements files list: packages, constraints and where to get them."""

    needs: list[Need] = []
    constraints: list[str] = []
    indexes: list[tuple[str, bool]] = []  # each address, and whether it replaces the default one
    links: list[str] = []

    def read(self, tree: Tree, text: str, folder: str, root: str, seen: tuple[str, ...] = ()) -> "Listed":
        """Adds what the text of a requirements file lists.

        Included files are relative to `folder`, and packages to `root`, where pip would be run.
        """
        for line in re.sub(r"\\\r?\n", " ", text).splitlines():
            line = re.sub(r"(^|\s)#.*", "", line).strip()
            if option := _OPTION.match(line):
                flag, value = option[1].lstrip("-")[0], option[2]
                if flag in "ie":
                    self.indexes.append((value, flag == "i"))
                elif flag == "f":
                    self.links += [value] if "://" in value else []
                elif (file := resolve(folder, value)) and file not in seen:
                    into = self if flag == "r" else Listed(constraints=self.constraints)
                    into.read(tree, read_text(tree, file), dirname(file), root, (*seen, file))
                    if into is not self:
                        self.constraints += [need.text for need in into.needs if need.specifier]
            elif need := parse(_HASH.sub("", line), root):
                if hashes := _HASH.findall(line):
                    self.constraints.append(" --hash=".join([replace(need, extras=()).text, *hashes]))
                self.needs.append(replace(need, is_frozen=need.specifier.startswith("==") and not hashes))
        return self


def tox_needs(tree: Tree, root: str) -> tuple[Listed, set[str]]:
    """Reads the packages of tox's default environment, and the extras and groups that it names."""
    pyproject = table(toml_table(read_text(tree, join(root, "pyproject.toml"))), "tool", "tox")
    base = table(toml_table(read_text(tree, join(root, "tox.toml"))) or pyproject, "env_run_base")
    values = {key: strings(base.get(key)) for key in ("deps", "extras", "dependency_groups")}
    sections = ini_sections(
        read_text(tree, join(root, "tox.ini")) or str(pyproject.get("legacy_tox_ini", ""))
    )
    for key, lines in values.items():
        for section in filter(_TOX_DEFAULT.fullmatch, sections):
            text = re.sub(
                r"\{\[([^\]]+)\](\w+)\}",
                lambda found: table(sections, found[1]).get(found[2], ""),
                table(sections, section).get(key, ""),
            )
            lines += map(_unconditional, text.splitlines())
    deps = re.sub(r"\{(toxinidir|tox_root)\}", ".", "\n".join(values["deps"]).replace("{/}", "/"))
    named = re.findall(r"[\w.-]+", " ".join([*values["extras"], *values["dependency_groups"]]))
    return Listed().read(tree, deps, root, root), set(map(normal, named))


def _unconditional(line: str) -> str:
    """Of a matrix such as `django42: Django~=4.2`, the package counts and its versions do not."""
    found = _TOX_CONDITION.fullmatch(line.strip())
    if not found:
        return line
    need = parse(found[2])
    is_axis = need and need.name and re.search(r"\d", found[1]) and not re.match(r"!?py(py)?[\d{]", found[1])
    return need.name if need and is_axis else found[2] if found[1].startswith(("!", "test")) else ""
