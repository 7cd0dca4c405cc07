"""The walk-throughs under docs/ work as written, and the runner notices one that does not."""

import re
import sys

import pytest
from programs import SOURCE
from walkthrough import MARK, follow

PAGES = [page for page in sorted(SOURCE.glob("docs/*.md")) if MARK in page.read_text()]


def fence(language, body, note=None):
    return (f"<!-- {note} -->\n" if note else "") + f"```{language}\n{body}\n```\n"


def output(body):
    return fence("text", body, "output")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    finished, printed = follow(page.read_text(), tmp_path)
    assert finished, printed


def test_runner_waits_for_a_server_on_a_free_port(tmp_path):
    listen = "import socket, time\ntime.sleep(0.2)\ns = socket.create_server(('127.0.0.1', 70000))"
    page = (
        "<!-- ports: 70000 -->\n<!-- sh: greeting=hello -->\n"
        + fence("python", listen, "file: server.py")
        + fence("python", "print('got', s.accept()[0].recv(99).decode())", "append: server.py")
        + fence("sh", "false", "skip: it fails")
        + fence(
            "sh", f"{sys.executable} server.py &\necho $greeting 70000 >/dev/tcp/127.0.0.1/70000"
        )
        + output("got   hello ...")
    )
    finished, printed = follow(page, tmp_path)
    assert finished, printed
    assert int(re.search(r"got hello (\d+)", printed)[1]) < 65536


@pytest.mark.parametrize(
    "page",
    [
        fence("sh", "false\ntrue"),
        fence("sh", "false | cat"),
        fence("sh", "exit 0"),
        fence("sh", "true &"),
        fence("sh", "echo abc") + output("b"),
        fence("sh", "echo abc") + output("a.c"),
        fence("sh", "echo earlier") + fence("sh", "echo later") + output("earlier"),
    ],
)
def test_runner_fails_a_wrong_page(page, tmp_path):
    assert not follow(page, tmp_path, patience=0)[0]
