"""Parses a Vue or Svelte component: its scripts as code, and the markup around them as plain words."""

import re
from collections.abc import Iterator

from provediff.syntax.tree import Node, Source
from provediff.toolchains.javascript.source.grammar import JavaScriptGrammar

MARKUP = "markup_text"
_ATTRIBUTES = rb"""(?:\s(?>(?:"[^"]*+"|'[^']*+'|[^"'>])*))?"""
# A block of the component starts a line. An indented one is part of the page that it renders.
_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)|(?:^|(?<=\A\xef\xbb\xbf))<(?P<tag>script|style)(?P<attributes>" + _ATTRIBUTES + rb")"
    rb"(?<!/)>(?P<body>.*?)(?:</(?P=tag)\s*>|\Z)",
    re.MULTILINE | re.DOTALL,
)
_LANGUAGE = re.compile(rb"""\s(?:lang|type)\s*=\s*["']?(?:text/)?([\w/+-]+)["']?""")
_SUFFIXES = {
    **dict.fromkeys((b"js", b"jsx", b"javascript", b"module"), ".js"),
    **dict.fromkeys((b"ts", b"typescript"), ".ts"),
    b"tsx": ".tsx",
}
_WORD = re.compile(rb"(?P<name>[A-Za-z_]\w*)|[\w\x80-\xff]+|\S")
_OPENS_A_PART = re.compile(rb"<[^/]|\{[#:]")


class ComponentGrammar(JavaScriptGrammar):
    """Gives one tree for a component. Each tag of its markup, with the text after it, is a statement."""

    def parse(self, path: str, content: bytes) -> Source:
        blocks = list(_BLOCK.finditer(content))
        scripts = [block for block in blocks if _suffix(block)]
        code = bytearray(_blanked(content))
        for script in scripts:
            code[script.start("body") : script.end("body")] = script["body"]
        source = super().parse(path + max(map(_suffix, scripts), default=".js"), bytes(code))
        source.path, source.content = path, content
        markup = bytearray(content.replace(b"\xef\xbb\xbf", b"   "))
        for script in scripts:
            markup[script.start("body") : script.end()] = _blanked(
                content[script.start("body") : script.end()]
            )
            for language in _LANGUAGE.finditer(content, *script.span("attributes")):
                markup[language.start() : language.end()] = _blanked(language[0])
            markup[script.end("attributes")] = ord(" ")
        for block in filter(_needs_no_proof, blocks):
            markup[block.start() : block.end()] = _blanked(block[0])
            source.comments.append(Node(source, source.root, "html_comment", "", True, *block.span()))
        source.root.children += _markup_parts(source, bytes(markup))
        for nodes in (source.root.children, source.comments):
            nodes.sort(key=lambda node: node.start)
        return source

    def is_noise(self, node: Node) -> bool:
        # Vue's compiler makes the component's props and events from these types.
        if node.type == "type_arguments" and node.parent.text_of("function").startswith("define"):
            return False
        return super().is_noise(node)

    def label(self, node: Node) -> str:
        if node.parent.type != MARKUP:
            return super().label(node)
        # In markup it matters whether there is white space, though not how much.
        is_apart = not node.source.content[node.start - 1 : node.start].strip()
        return f" {node.text}" if is_apart else node.text


def _suffix(block: re.Match[bytes]) -> str:
    """Of a file in the script's language. Empty for any other block, or a language that we do not read."""
    if block["tag"] != b"script":
        return ""
    named = _LANGUAGE.search(block["attributes"])
    return _SUFFIXES.get(named[1], "") if named else ".js"


def _needs_no_proof(block: re.Match[bytes]) -> bool:
    """A comment, or styles, unless they hand names to the script or take values from it."""
    if block["tag"] == b"style":
        return b"module" not in block["attributes"] and b"v-bind" not in block["body"]
    return block["tag"] is None and block[0].endswith(b"-->")


def _blanked(text: bytes) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", text)


def _markup_parts(source: Source, markup: bytes) -> Iterator[Node]:
    part: Node | None = None
    for word in _WORD.finditer(markup):
        # A script that lies between two words ends the part.
        follows_code = part and b"</script" in source.content[part.end : word.start()]
        if part is None or follows_code or _OPENS_A_PART.match(markup, word.start()):
            yield (part := Node(source, source.root, MARKUP, "", True, *word.span()))
        kind = "identifier" if word["name"] else "text"
        part.children.append(Node(source, part, kind, "", bool(word["name"]), *word.span()))
        part.end = word.end()
