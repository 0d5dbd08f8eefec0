"""A server of the user's, with rows in it, while a change is verified with probes and witnesses."""

import selectors
import socket
import threading
from contextlib import ExitStack, closing

import pytest

import provediff
from provediff.host.injected import relay
from provediff.host.sandbox import why_unavailable
from provediff.host.servers import SERVERS
from provediff.model.services import Service
from tests.library import Library, findings
from tests.needs import need
from tests.repos import Repo
from tests.services.test_verifying import with_our_packages

READ_ENV = "from dotenv import dotenv_values\nURL = dotenv_values('.env')['STORE_URL']\n"
SQL = """
def ask(statement, *values):
    with db.cursor() as cursor:
        cursor.execute(statement, values)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []

ask("create table if not exists item (stock int)")
add = lambda stock: ask("insert into item values (%s)", stock)
stocks = lambda: ask("select stock from item")
clear = lambda: ask("delete from item")
"""
STORES = {
    "postgres": ("psycopg", "postgres", "import psycopg\ndb = psycopg.connect(URL, autocommit=True)" + SQL),
    "mysql": (
        "pymysql",
        "mysql",
        "import pymysql, urllib.parse\nat = urllib.parse.urlsplit(URL)\n"
        "db = pymysql.connect(host=at.hostname, port=at.port, user='clerk', database='shop', autocommit=True)"
        + SQL,
    ),
    "mongodb": (
        "pymongo",
        "mongodb",
        "import pymongo\nitems = pymongo.MongoClient(URL).shop.items\n"
        "add = lambda stock: items.insert_one({'stock': stock})\n"
        "stocks = lambda: [each['stock'] for each in items.find()]\nclear = lambda: items.delete_many({})\n",
    ),
}
STOCK = "import store\n\ndef scarce(count):\n    store.clear()\n    store.add(count)\n"
STOCK += "    return sum(each < 5 for each in store.stocks())\n"
TESTS = "import unittest\nfrom stock import scarce\n\nclass T(unittest.TestCase):\n"
TESTS += "    def test_one(self):\n        self.assertEqual(scarce(1), 1)\n"
pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")


class Door:
    """A port that leads to a server's socket, and counts who comes in."""

    def __init__(self, path):
        self.listener, self.visits = socket.create_server(("127.0.0.1", 0)), 0
        self.port, self._path = self.listener.getsockname()[1], str(path)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with selectors.DefaultSelector() as waiting:
            waiting.register(self.listener, selectors.EVENT_READ)
            while self.listener.fileno() >= 0:
                if waiting.select(0.1):
                    self.visits += 1
                    client = self.listener.accept()[0]
                    threading.Thread(target=relay.connect, args=(client, self._path), daemon=True).start()

    def close(self):
        self.listener.close()


@pytest.mark.parametrize("kind", STORES)
def test_it_keeps_its_rows_and_sees_no_connection(kind, tmp_path):
    if not (program := SERVERS[kind].find()):
        need(SERVERS[kind].names[0])
    package, scheme, code = STORES[kind]
    with ExitStack() as held:
        server = held.enter_context(
            closing(SERVERS[kind](Service(kind, "", (), ("clerk",), ("shop",)), program))
        )
        server.start()
        door = held.enter_context(closing(Door(server.socket)))
        url = f"{scheme}://{'clerk:sesame@' * (kind != 'mongodb')}127.0.0.1:{door.port}/shop"
        exec(code, users := {"URL": url})
        held.callback((users["db"] if "db" in users else users["items"].database.client).close)
        users["add"](77)
        files = {".gitignore": ".env\n", ".env": f"STORE_URL={url}\n", "requirements.txt": f"{package}\n"}
        files |= {"store.py": READ_ENV + code, "stock.py": STOCK, "test_stock.py": TESTS}
        repo = with_our_packages(Repo(tmp_path / "shop", files)).edit("stock.py", "< 5", "<= 5").commit()
        visits = door.visits

        receipt = provediff.verify(repo.path, probes=2)

        assert (door.visits, users["stocks"]()) == (visits, [77])
    assert findings(receipt) == {"change-not-proven": "warn"} and receipt.probes.ran
    assert [(each.call, each.old, each.new) for each in receipt.witnesses] == [("scarce(5)", "0", "1")]


def test_broken_code_does_not_reach_a_server_that_we_know_nothing_of(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as users:
        call = f"__import__('socket').create_connection({users.getsockname()})"
        library = Library(tmp_path).add_function(
            f"def notice(days):\n    if days > 30:\n        {call}\n    return days\n", "notice"
        )
        receipt = library.add_test("notice", "self.assertEqual(notice(2), 2)").verify(probes=8)
        users.setblocking(False)
        with pytest.raises(BlockingIOError):
            users.accept()
    assert receipt.probes.ran > 1


def test_a_missing_server_is_named_while_its_client_still_retries(tmp_path, monkeypatch):
    monkeypatch.setattr(SERVERS["redis"], "names", ())
    retrying = (
        "import socket, time\nwhile True:\n    try:\n        socket.create_connection(('127.0.0.1', 6379))\n"
        "    except OSError:\n        time.sleep(0.1)"
    )
    library = Library(tmp_path, {"provediff.toml": 'services = ["redis"]\ntimeoutSec = 30'})
    library.fix().add_test("queue", *retrying.splitlines())
    receipt = library.verify(sandbox=True)
    assert receipt.verdict == "warn" and "Redis" in provediff.to_json(receipt)
