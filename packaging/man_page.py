"""Writes a program's man page, compressed, from the --help of each of its commands.

usage: man_page.py PROGRAM ENDING OUTPUT

ENDING is a file of further sections, in roff.
"""

import gzip
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# CLI11 starts descriptions in this column, on the next line if the term reaches it.
COLUMN = 30


@dataclass
class Help:
    summary: str
    usage: str
    arguments: list[tuple[str, str]]
    subcommands: list[str]


def output_of(*argv: str) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_help(command: list[str]) -> Help:
    head, *sections = output_of(*command, "--help").strip().split("\n\n")
    summary, usage = head.split("\nUsage: ")
    result = Help(summary, usage, [], [])
    for section in sections:
        title, *lines = section.splitlines()
        if not title.endswith(":"):
            raise ValueError(f"{' '.join(command)} --help: cannot place {title!r}")
        entries: list[tuple[str, str]] = []
        for line in lines:
            if line.startswith(" " * COLUMN):
                term, text = entries.pop()
                entries.append((term, f"{text} {line.strip()}".strip()))
            elif line[COLUMN - 1 : COLUMN] == " " and line[COLUMN : COLUMN + 1].isalpha():
                entries.append((line[:COLUMN].strip(), line[COLUMN:]))
            else:
                entries.append((line.strip(), ""))
        if title == "Subcommands:":
            result.subcommands = [term for term, _ in entries]
        else:
            result.arguments += [entry for entry in entries if entry[0] != "-h,--help"]
    return result


def escape(text: str) -> str:
    for character, glyph in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga")):
        text = text.replace(character, glyph)
    return r"\&" + text


def sentence(text: str) -> str:
    return escape(text.removesuffix(".") + ".")


def describe_argument(term: str, text: str) -> Iterator[str]:
    """`term` is as in `--key FILE ... REQUIRED` or `--days N=365`."""
    term, required = re.subn(" REQUIRED$", "", term)
    term, _, default = term.partition("=")
    name, _, value = term.partition(" ")
    yield ".TP"
    yield rf"\fB{escape(name)}\fR" + (rf" \fI{escape(value)}\fR" if value else "")
    yield sentence(text)
    if required:
        yield "Required."
    if default:
        yield sentence(f"The default is {default}")


def describe_commands(command: list[str], names: list[str]) -> Iterator[str]:
    for name in names:
        page = read_help([*command, name])
        yield f".SS {escape(page.usage)}"
        yield sentence(page.summary)
        for argument in page.arguments:
            yield from describe_argument(*argument)
        yield from describe_commands([*command, name], page.subcommands)


def describe_program(program: str) -> Iterator[str]:
    name, version = output_of(program, "--version").split()
    page = read_help([program])
    yield f'.TH {name.upper()} 1 "" "aketls {version}"'
    yield ".nh"
    yield ".SH NAME"
    yield rf"{name} \- {page.summary.removesuffix('.')}"
    yield ".SH SYNOPSIS"
    yield escape(page.usage)
    yield ".SH OPTIONS"
    yield from describe_argument("--help", "Describe the program, or any of its commands")
    for argument in page.arguments:
        yield from describe_argument(*argument)
    yield ".SH COMMANDS"
    yield from describe_commands([program], page.subcommands)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    program, ending, output = sys.argv[1:]
    text = "\n".join([*describe_program(program), Path(ending).read_text()])
    Path(output).write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
