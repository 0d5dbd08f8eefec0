"""GitHub on loopback: the comments of one pull request, and git over HTTP for those with the token."""

import base64
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "stand-in-token-0123456789"
BOT = "github-actions[bot]"
COMMENTS = "/repos/town/library/issues/7/comments"


class GitHub(ThreadingHTTPServer):
    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = repositories
        self.comments = []
        self.requests = []  # (method, path) of each call of the API
        self.refusals = []  # (method, status, headers, message), each given once
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, author, body):
        number = len(self.comments) + 1
        address = f"{self.url}/town/library/pull/7#issuecomment-{number}"
        self.comments.append({"id": number, "user": {"login": author}, "body": body, "html_url": address})
        return self.comments[-1]

    def answer(self, method, path, content):
        self.requests.append((method, path))
        if self.refusals and self.refusals[0][0] == method:
            _, status, headers, message = self.refusals.pop(0)
            return status, headers, {"message": message}
        address = urlsplit(path)
        if (method, address.path) == ("GET", COMMENTS):
            query = {name: int(values[0]) for name, values in parse_qs(address.query).items()}
            size, page = query.get("per_page", 30), query.get("page", 1)
            link = f'<{self.url}{COMMENTS}?per_page={size}&page={page + 1}>; rel="next"'
            headers = {"Link": link} if self.comments[page * size :] else {}
            return 200, headers, self.comments[(page - 1) * size : page * size]
        body = json.loads(content)["body"]
        if len(body) > 65_536:
            return 422, {}, {"message": "Validation Failed"}
        if (method, path) == ("POST", COMMENTS):
            return 201, {}, self.add(BOT, body)
        for comment in self.comments:
            if (method, path) == ("PATCH", f"/repos/town/library/issues/comments/{comment['id']}"):
                comment["body"] = body
                return 200, {}, comment
        return 404, {}, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = self.headers.get_all("Authorization")
        if given == [f"Bearer {TOKEN}"]:
            status, headers, value = self.server.answer(self.command, self.path, content)
            self._send(status, headers, json.dumps(value).encode())
        elif given == ["Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()]:
            self._send(200, *self._git(content))
        else:
            self._send(401, {}, b'{"message": "Bad credentials"}')

    do_POST = do_PATCH = do_GET

    def _git(self, content):
        address = urlsplit(self.path)
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
        }
        done = subprocess.run(["git", "http-backend"], input=content, env=variables, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return dict(line.split(": ", 1) for line in head.decode().splitlines()), body

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
