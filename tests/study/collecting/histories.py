"""Real git histories with chosen authors and times, and the command that collects from them."""

import subprocess

from provediff.cli import exits
from provediff.cli.commands.study import command
from tests.repos import Repo

PERSON = "Example <example@example.com>"
CLAUDE = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
DAY = 86_400
START = 1_735_689_600  # 2025-01-01


def study(*words):
    return exits.guarded(lambda: command.main([str(word) for word in words], standalone_mode=False))


class History:
    """Commits are numbered from 1, the root, and come a day apart unless told otherwise."""

    def __init__(self):
        self._stream, self._tips, self.count = [], {}, 0
        self.add("Start")

    def add(self, message, author=PERSON, path=None, on="main", merge=None, at=None, written=None):
        """An empty `path` makes an empty commit."""
        self.count += 1
        at = at or START + (self.count - 1) * DAY
        path = f"src/part{self.count}.py" if path is None else path
        parent = self._tips.get(on) or self._tips.get("main")
        lines = [
            f"commit refs/heads/{on}\nmark :{self.count}",
            f"author {author} {written or at} +0000\ncommitter {PERSON} {at} +0000",
            f"data {len(message.encode())}\n{message}",
            f"from :{parent}" if parent else "",
            f"merge :{self._tips[merge]}" if merge else "",
            f"M 100644 inline {path}\ndata <<END\nx = {self.count}\nEND" if path else "",
        ]
        self._stream.append("\n".join(filter(None, lines)) + "\n\n")
        self._tips[on] = self.count
        return self.count

    def write(self, path, origin=None):
        """The repository, with `ids` for its commits by number."""
        repo = Repo(path)
        marks = path / ".git/marks"
        words = ["git", "fast-import", "--quiet", "--force", f"--export-marks={marks}"]
        subprocess.run(words, cwd=path, input="".join(self._stream).encode(), check=True)
        repo.ids = {int(mark[1:]): oid for mark, oid in map(str.split, marks.read_text().splitlines())}
        if origin:
            repo.git("remote", "add", "origin", origin)
        return repo
