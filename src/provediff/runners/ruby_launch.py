"""What RSpec and Minitest share: starting our script in the project's Ruby, and reading the Rakefile."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from provediff.formats.events import events_pattern
from provediff.model.project import Project, TestSetting
from provediff.model.run import Command, RunRequest
from provediff.model.tree import Tree, is_inside, join, read_text, relative
from provediff.runners.base import injected
from provediff.runners.wanted import wanted
from provediff.syntax.tree import Node, parse

_RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb")


def ruby_command(
    request: RunRequest, script: str, args: Sequence[str], flags: Sequence[str] = (), **more: Any
) -> Command:
    files = {
        f"{request.scratch}/{name}": injected(f"ruby/{name}") for name in ("events.rb", "watch.rb", script)
    }
    files[f"{request.scratch}/request.rb"] = _literal(wanted(request) | more).encode(errors="replace")
    argv = (request.environment.tools.get("ruby", "ruby"), *flags, f"{request.scratch}/{script}", *args)
    return Command(argv, request.folder, files=files, reports=(events_pattern(request),))


def ruby_files(project: Project, tree: Tree) -> list[str]:
    """From the project's root, without those of the gems and applications inside it."""
    own = [relative(path, project.root) for path in tree.paths if is_inside(path, project.root)]
    manifests = (path for path in own if "/" in path and path.endswith(("/Gemfile", ".gemspec")))
    nested = tuple(path.rpartition("/")[0] + "/" for path in manifests)
    return sorted(path for path in own if path.endswith(".rb") and not path.startswith((*nested, "vendor/")))


def parse_ruby(tree: Tree, path: str) -> Node:
    library = ("tree_sitter_ruby", "language")
    return parse(path, tree.read(path) or b"", library, frozenset({"comment"}), lambda content: content).root


def rake_tasks(project: Project, tree: Tree, maker: str) -> Iterator[tuple[str, Node]]:
    """Each call in the Rakefile whose receiver matches `maker`, with the file's path."""
    for path in (join(project.root, name) for name in _RAKEFILES):
        if re.search(maker, read_text(tree, path)):
            calls = (node for node in parse_ruby(tree, path).walk() if node.type == "call")
            yield from ((path, call) for call in calls if re.fullmatch(maker, call.text_of("receiver")))


def task_settings(project: Project, tree: Tree, maker: str) -> list[TestSetting]:
    """The Rakefile's test tasks, and SimpleCov's file."""
    tasks = list(rake_tasks(project, tree, maker))
    found = []
    if tasks:
        value = " ; ".join(canonical_ruby(call) for _, call in tasks)
        found.append(TestSetting(tasks[0][0], "test task", value, tasks[0][1].line))
    if (path := join(project.root, ".simplecov")) in tree.paths:
        found.append(TestSetting(path, "", canonical_ruby(parse_ruby(tree, path))))
    return found


def assigned(task: Node, *attributes: str) -> list[Node]:
    """The statements of a task's block that set or extend these attributes."""
    pattern = re.compile(rf"\w+\.({'|'.join(attributes)})\b")
    bodies = (node for node in task.walk() if node.type in ("body_statement", "block_body"))
    return [part for body in bodies for part in body.parts if pattern.match(part.text)]


def strings_in(node: Node) -> list[str]:
    return [part.text for part in node.walk() if part.type == "string_content"]


def canonical_ruby(node: Node) -> str:
    layout = ("(", ")", "{", "}", "do", "end", ",", ";", '"')
    return " ".join(leaf.text for leaf in node.walk() if not leaf.children and leaf.type not in layout)


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)} => {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "nil" if value is None else str(value).lower()
