import json
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace

from provediff.study.labelling.cards import Deck
from provediff.study.labelling.labels import Labeller
from provediff.study.labelling.server import LabelServer
from tests.study.browser import browser, page  # noqa: F401
from tests.study.results import DIFF, HOSTILE, NOT_PROVEN, Results

expect = pytest.importorskip("playwright.sync_api").expect


@contextmanager
def serving(study):
    deck = Deck(study.folder, 1, "me")
    with LabelServer(study.folder, deck, Labeller("me", "person"), 0, print) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def request(url, body=None, **headers):
    address = urlsplit(url)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("POST" if body else "GET", address.path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def wait_for(page, text):  # noqa: F811
    expect(page.locator("body[aria-busy=false]")).to_contain_text(text)


def test_only_the_page_itself_may_read_or_label(tmp_path):
    study = Results(tmp_path)
    label = json.dumps({"key": study.add(NOT_PROVEN)[0], "judgement": "real"})
    with serving(study) as server:
        url, origin = f"{server.url}labels", f"http://{server.hosts[0]}"
        assert server.server_address[0] == "127.0.0.1"
        assert "default-src 'none'" in request(server.url)[2]["Content-Security-Policy"]
        refused = [
            request(f"{origin}/"),
            request(f"{origin}/stale/labels", label, Origin=origin),
            request(url, Host="elsewhere.invalid"),
            request(url, label),
            request(url, label, Origin="http://elsewhere.invalid"),
        ]
        assert {status for status, *_ in refused} == {403}
        for bad in ("{", label.replace("real", "great"), '{"key": "f0", "judgement": "real"}'):
            assert request(url, bad, Origin=origin)[0] == 400
        assert request(f"{server.url}changes.jsonl")[0] == 404
        assert not study.folder.labels()
        assert study.command("label", "--labeller", "me", "--port", server.server_address[1]) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_serves_a_model_without_the_extras_libraries_until_stopped(tmp_path):
    study = Results(tmp_path)
    label = json.dumps({"key": study.add(NOT_PROVEN)[0], "judgement": "wrong"})
    start = "import sys; sys.modules.update(dict.fromkeys(['statsmodels', 'matplotlib', 'distributed']));"
    start += "from provediff.__main__ import main; main()"
    command = [sys.executable, "-c", start, "study", "label", tmp_path, "--labeller", "drafter", "--model"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert request(f"{url}labels", label, Origin=f"http://{urlsplit(url).netloc}")[0] == 200
        finally:
            process.send_signal(signal.SIGTERM)
        assert "drafter (model): 1 of 1 labelled" in process.stdout.read()
    assert process.returncode == 0


def test_keys_label_save_at_once_and_the_page_resumes(tmp_path, page):  # noqa: F811
    study = Results(tmp_path)
    for _ in range(4):
        study.add(NOT_PROVEN)
    with serving(study) as server:
        page.goto(server.url)
        wait_for(page, "The run kept no diff")
        page.keyboard.type("nwhy, truly")
        page.keyboard.press("Escape")
        page.keyboard.press("r")
        wait_for(page, "Finding 2 of 4")
        page.keyboard.press("h")
        wait_for(page, "2 of 4 labelled")
        page.reload()
        wait_for(page, "Finding 3 of 4")
        page.keyboard.press("ArrowLeft")
        wait_for(page, "Finding 2 of 4")
        expect(page.locator("[aria-pressed=true]")).to_contain_text("harmless")
        page.fill("#note", "on reflection")
        page.click("#forward")
        wait_for(page, "Finding 3 of 4")
        page.keyboard.press("w")
        wait_for(page, "Finding 4 of 4")
        page.click("[data-judgement=unclear]")
        wait_for(page, "Every finding is labelled")
    assert [
        (server.deck.keys.index(each.finding), each.judgement, each.note) for each in study.folder.labels()
    ] == [
        (0, "real", "why, truly"),
        (1, "harmless", ""),
        (1, "harmless", "on reflection"),
        (2, "wrong", ""),
        (3, "unclear", ""),
    ]
    page.keyboard.press("r")
    wait_for(page, "Not saved.")


def test_the_browser_gets_no_attribution_and_hostile_text_stays_text(tmp_path, page):  # noqa: F811
    study = Results(tmp_path)
    credit = "Sam Sample on codex/round-totals (#7731) Co-authored-by: Codex"
    finding = replace(NOT_PROVEN, title=HOSTILE, detail=f"{HOSTILE}\n{credit}")
    diff = DIFF.format(added=f"{HOSTILE} {credit}")
    keys = study.add(finding, diff=diff, agent="codex", author="Sam Sample", pr=7731, title="Secret title")
    study.label("other", keys, ["wrong"], note="Another opinion")
    responses = []
    page.on("response", lambda response: responses.append(response))
    with serving(study) as server:
        page.goto(server.url)
        wait_for(page, "0 of 1 labelled")
        received = " ".join(each.text() for each in responses if "favicon" not in each.url).lower()

    assert page.locator("summary").all_inner_texts() == ["shop.py", "README.md"]
    expect(page.locator(".marked")).to_contain_text("return round(sum(prices), 2)")
    for part in ("#title", "#evidence", "#diff"):
        expect(page.locator(part)).to_contain_text("<script>window.hit=1</script>")
    assert page.locator("img").count() == 0 and page.evaluate("window.hit") is None
    change = study.changes[0]
    secrets = [
        "sample",
        "codex",
        "agent",
        "7731",
        "round-totals",
        "authored",
        "secret title",
        "opinion",
        "1234567",
    ]
    assert "return round" in received
    assert [word for word in (*secrets, change.id, change.head[:7], change.repo) if word in received] == []
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
