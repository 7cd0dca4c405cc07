"""Runs the commands of a Markdown page, as a reader would.

A page opts in with a line `<!-- walkthrough -->`, and test_pages.py then finds it. Its `sh` fences
run in order, in one bash with `set -euo pipefail`, in an empty folder. The built programs are on
PATH, $SOURCE is the checkout and $BUILD is the build folder. Other fences are ignored. Write a
command that must fail as `COMMAND || echo "refused"`, and check its output: bash ignores `!`.

A line that ends in `&` must start a program that listens. The next line waits until the process
`$!` has a listening socket. Whatever still runs at the end of the page is killed.

Comments, each on a line of its own, say the rest:

    <!-- ports: 4433 6379 -->   Each number stands for a free port, all over the page. List every
                                port, so that the page never meets another program's.
    <!-- sh: COMMAND -->        Runs a command that the reader does not see.
    <!-- skip: REASON -->       The next fence is not run.
    <!-- full -->               The next fence is used only with AKETLS_FULL=1.
    <!-- file: PATH -->         The next fence is written to PATH.
    <!-- append: PATH -->       The next fence is added to PATH.
    <!-- output -->             Each line of the next fence must be a whole line of what has been
                                printed, to stdout or stderr, since the last `sh` fence began.
                                `...` matches anything, and a run of blanks matches any other. The
                                page waits for these lines, so they can come from a server.
"""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess

from programs import BIN, BUILD, FULL, PATIENCE, SOURCE

MARK = "<!-- walkthrough -->"
PAGE_PATIENCE = 1800  # seconds; a page may build the library
ELEMENT = re.compile(
    r"^```(?P<language>\w*)\n(?P<body>.*?)^```$"
    r"|^<!-- (?P<word>\w+)(?:: (?P<argument>[^\n]*))? -->$",
    re.MULTILINE | re.DOTALL,
)
PRELUDE = f"""
set -euo pipefail
_log=$1
_begin() {{ echo "--- $1"; _mark=$(wc -c <"$_log"); }}
_await() {{
    local deadline=$((SECONDS + $2))
    until "${{@:3}}"; do
        ((SECONDS < deadline)) || {{ echo "--- gave up waiting for $1"; exit 1; }}
        sleep 0.02
    done
}}
_listens() {{ kill -0 "$1" || exit; [[ $(ss -Hlnptx) == *"pid=$1,"* ]]; }}
_printed() {{ grep -aqxP -e "$1" < <(tail -c "+$((_mark + 1))" "$_log" | tr -d '\\r'); }}
_await_listener() {{ _await "a listening socket" {PATIENCE} _listens "$1"; }}
"""


def with_free_ports(text):
    ports = " ".join(re.findall(r"^<!-- ports: (.*) -->$", text, re.MULTILINE)).split()
    with contextlib.ExitStack() as stack:
        free = {
            port: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for port in ports
        }
    return re.sub(r"\b\d+\b", lambda number: str(free.get(number[0], number[0])), text)


def await_line(line, patience):
    pattern = r"\s+".join(".*".join(map(re.escape, word.split("..."))) for word in line.split())
    check = shlex.join(["_printed", rf"\s*{pattern}\s*"])
    return f"_await {shlex.quote('the line: ' + line)} {patience} {check}"


def commands(text, patience):
    """Yields the page as pieces of a bash script."""
    notes = {}
    for element in ELEMENT.finditer(text):
        word, body = element["word"], element["body"]
        if word == "sh":
            yield element["argument"]
        elif word in ("skip", "full", "file", "append", "output"):
            notes[word] = element["argument"]
        elif word is not None:
            assert word in ("walkthrough", "ports"), f"unknown comment: {element[0]}"
        else:
            if "skip" in notes or ("full" in notes and not FULL):
                pass
            elif "file" in notes:
                yield f"printf %s {shlex.quote(body)} >{shlex.quote(notes['file'])}"
            elif "append" in notes:
                yield f"printf %s {shlex.quote(body)} >>{shlex.quote(notes['append'])}"
            elif "output" in notes:
                yield from (await_line(line, patience) for line in body.splitlines() if line)
            elif element["language"] == "sh":
                line_number = text.count("\n", 0, element.start()) + 1
                yield f"_begin 'the fence at line {line_number}'"
                yield re.sub(r"(?<=\s&)$", " _await_listener $!", body, flags=re.MULTILINE)
            notes = {}


def follow(text, folder, patience=PATIENCE):
    """Runs a page under `folder`. Returns whether it reached its end, and all that it printed."""
    script, log, home = folder / "page.sh", folder / "page.log", folder / "home"
    end = "--- the end of the page"
    script.write_text(
        "\n".join([PRELUDE, *commands(with_free_ports(text), patience), f"echo {end}"])
    )
    home.mkdir()
    variables = {"PATH": f"{BIN}:{os.environ['PATH']}", "SOURCE": SOURCE, "BUILD": BUILD}
    with log.open("a") as output:
        shell = subprocess.Popen(
            ["bash", script, log],
            cwd=home,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            shell.wait(timeout=PAGE_PATIENCE)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    printed = log.read_text(errors="replace")
    return shell.wait() == 0 and end in printed, printed
