"""Whole verifications of applications with a database."""

import socket
import sqlite3
import sys
from contextlib import closing

import pytest

import provediff
from provediff.host.sandbox import why_unavailable
from provediff.host.servers import SERVERS
from tests.library import findings
from tests.needs import need
from tests.repos import Repo
from tests.toolchains.python.samples import DJANGO_SITE

MODELS = "from django.db import models\n\nclass Item(models.Model):\n    stock = models.IntegerField()\n"
STOCK = "from shop.models import Item\n\ndef scarce():\n    return Item.objects.filter(stock__lt=5).count()\n"
TESTS = """\
from django.test import TestCase
from shop.models import Item
from shop.stock import scarce

class ScarceTest(TestCase):
    def test_one(self):
        Item.objects.create(stock=1)
        self.assertEqual(scarce(), 1)
"""


def with_our_packages(repo):
    (repo.path / ".git/info/exclude").write_text(".venv\n")
    (repo.path / ".venv").symlink_to(sys.prefix)
    return repo


@pytest.mark.skipif(bool(why_unavailable()), reason="a fixed address needs a network of its own")
def test_django_gets_postgres_at_its_fixed_address_and_the_users_server_sees_nothing(tmp_path, monkeypatch):
    if not SERVERS["postgres"].find():
        need("initdb")
    with socket.create_server(("127.0.0.1", 0)) as users:
        port = users.getsockname()[1]
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "shop", "USER": "clerk"}
        database |= {"HOST": "localhost", "PORT": port}
        settings = f'INSTALLED_APPS = ["shop"]\nDATABASES = {{"default": {database!r}}}\n'
        files = DJANGO_SITE | {"settings.py": settings, "requirements.txt": "django\npsycopg\n"}
        files |= {
            "shop/__init__.py": "",
            "shop/models.py": MODELS,
            "shop/stock.py": STOCK,
            "shop/tests.py": TESTS,
        }
        repo = (
            with_our_packages(Repo(tmp_path / "shop", files)).edit("shop/stock.py", "lt=5", "lte=5").commit()
        )

        receipt = provediff.verify(repo.path, probes=2)

        users.setblocking(False)
        with pytest.raises(BlockingIOError):
            users.accept()
    assert receipt.projects[0].environment.endswith("with a private PostgreSQL")
    assert findings(receipt) == {"change-not-proven": "warn"}
    assert receipt.witnesses[0].call == "Item.objects.create(stock=5); scarce()"


@pytest.mark.parametrize("has_bubblewrap", [True, False])
def test_a_migration_that_fails_on_head_alone_fails_the_change(tmp_path, monkeypatch, has_bubblewrap):
    if not SERVERS["postgres"].find():
        need("initdb")
    for module in (
        () if has_bubblewrap else ("execution.service_lease", "execution.service_plan", "host.servers.server")
    ):
        monkeypatch.setattr(f"provediff.{module}.why_unavailable", lambda: "bubblewrap is not installed")
    connect = 'import os, psycopg\ndb = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True)\n'
    test = "import unittest\nfrom db import db\n\nclass T(unittest.TestCase):\n"
    test += (
        '    def test_it(self):\n        self.assertEqual(db.execute("select * from item").fetchall(), [])\n'
    )
    files = {
        ".env.example": "DATABASE_URL=postgres://clerk:secret@db/shop\n",
        "requirements.txt": "psycopg\n",
        "provediff.toml": 'migrate = "python migrate.py"\n',
        "migrate.py": 'from db import db\ndb.execute(open("schema.sql").read())\n',
        "schema.sql": "create table item (id int)",
    }
    repo = with_our_packages(Repo(tmp_path / "shop", files | {"db.py": connect, "test_db.py": test}))

    receipt = provediff.verify(repo.edit("schema.sql", "int", "innt").commit().path, probes=0)

    assert (receipt.verdict, receipt.findings[0].id) == ("fail", "suite-failing")
    assert "innt" in receipt.findings[0].detail


def test_old_code_that_fails_on_the_users_migrated_file_is_no_proof(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "dev.db")) as users:
        users.execute("create table item (title, rank not null)")
    monkeypatch.setenv("SHOP_DB", str(tmp_path / "dev.db"))
    source = 'import os, sqlite3\n\ndef add():\n    db = sqlite3.connect(os.environ["SHOP_DB"])\n'
    source += '    return db.execute("insert into item (title) values (1)").rowcount\n'
    test = "import unittest\nfrom items import add\n\nclass T(unittest.TestCase):\n"
    test += "    def test_add(self):\n        self.assertEqual(add(), 1)\n"
    repo = Repo(tmp_path / "shop", {"items.py": source, "test_items.py": test})
    repo.edit("items.py", "(title) values (1)", "(title, rank) values (1, 2)").commit()

    receipt = provediff.verify(repo.path, probes=0)

    assert findings(receipt) == {"base-run-failed": "warn", "change-not-proven": "warn"}
    assert any("took turns on the database file that SHOP_DB names" in each for each in receipt.not_checked)


@pytest.mark.skipif(bool(why_unavailable()), reason="only a network of their own cuts the tests off")
@pytest.mark.parametrize(("setting", "is_cut_off"), [('["redis"]', True), ("[]", False)])
def test_the_receipt_says_when_private_servers_kept_a_test_from_the_network(tmp_path, setting, is_cut_off):
    if not SERVERS["redis"].find():
        need("redis-server")
    with socket.create_server(("127.0.0.1", 0)) as other:
        test = "import socket, unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n"
        test += f"        with socket.create_connection({other.getsockname()}) as made:\n"
        test += "            self.assertTrue(made.getpeername())\n"
        files = {"provediff.toml": f"services = {setting}\n", "test_it.py": test, "price.py": "LOW = 1\n"}
        repo = Repo(tmp_path / "shop", files).edit("price.py", "1", "2").commit()

        receipt = provediff.verify(repo.path, probes=0)

    assert ("already-failing" in findings(receipt)) == is_cut_off
    assert any("could reach only the private servers" in each for each in receipt.not_checked) == is_cut_off
