"""Runs the examples of the given pages, in the current folder. See docs/testing.md."""

import doctest
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# They install, build or time something, and have tests or scripts of their own.
NOT_RUN = re.compile(r"(spirvify/)?scripts/|(cargo|cmake|cpack|export|git|pip|sudo) |[A-Z_]+=")


def run(command: str) -> tuple[int, str]:
    shell = ["bash", "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return done.returncode, done.stdout


def parts(value: object) -> Iterator[object]:
    yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts(inner)


def stripped(text: str) -> str:
    return "\n".join(line.strip() for line in text.splitlines())


def check_commands(block: str) -> None:
    for command in block.replace("\\\n", "").replace("|\n", "|").splitlines():
        if not NOT_RUN.match(command):
            status, output = run(command)
            assert status == 0, f"{command}\n{output}"


def check_transcript(block: str) -> None:
    for step in re.split(r"^\$ ", block.replace("\\\n", "").replace("|\n", "|"), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        _, output = run(command)
        assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), f"{command}\n{output}"


def check_json(block: str) -> None:
    written = [json.loads(path.read_text()) for path in Path().glob("*.json")]
    assert json.loads(block) in parts(written), f"no command wrote\n{block}\nbut {json.dumps(written)}"


def check_excerpt(block: str) -> None:
    files = [path for path in [*Path().iterdir(), *Path("examples").rglob("*")] if path.is_file()]
    assert any(stripped(block) in stripped(path.read_text(errors="replace")) for path in files), f"no file has\n{block}"


CHECKS = {"sh": check_commands, "console": check_transcript, "json": check_json}

for page in sys.argv[1:]:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", Path(page).read_text(), flags=re.MULTILINE | re.DOTALL)
    for language, block in blocks:
        if language != "text":
            CHECKS.get(language, check_excerpt)(block)
    print(f"{Path(page).name}: {len(blocks)} blocks")
