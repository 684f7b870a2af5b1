"""Runs the examples of the given pages, in the current folder. See docs/testing.md."""

import argparse
import doctest
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# They install, build or time something, and have tests or scripts of their own.
NOT_RUN = re.compile(r"(spirvify/)?scripts/|(cargo|cmake|cpack|export|git|pip|sudo) |[A-Z_]+=")
# A transcript shows that a command fails by following it with this one.
SHOW_STATUS = "echo $?"
LIBRARY = Path(__file__).resolve().parents[3] / "src/compile.rs"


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
    _, *texts = re.split(r"^\$ ", block.replace("\\\n", "").replace("|\n", "|"), flags=re.MULTILINE)
    assert texts, f"no command in\n{block}"
    steps = [text.partition("\n")[::2] for text in texts]
    for (command, expected), (following, shown) in zip(steps, [*steps[1:], ("", "")], strict=True):
        if command == SHOW_STATUS:
            continue
        status, output = run(command)
        assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), f"{command}\n{output}"
        wanted = int(shown) if following == SHOW_STATUS else 0
        assert status == wanted, f"{command}\nexits with {status}, not {wanted}\n{output}"


def check_json(block: str) -> None:
    written = [json.loads(path.read_text()) for path in Path().glob("*.json")]
    assert json.loads(block) in parts(written), f"no command wrote\n{block}\nbut {json.dumps(written)}"


def check_excerpt(block: str) -> None:
    files = [path for path in [*Path().iterdir(), *Path("examples").rglob("*")] if path.is_file()]
    assert any(stripped(block) in stripped(path.read_text(errors="replace")) for path in files), f"no file has\n{block}"


def check_rust(block: str) -> None:
    """`cargo test` runs the examples in the library's comments, so the block must be part of one."""
    comments = LIBRARY.read_text().replace("///", "")
    assert stripped(block) in stripped(comments), f"{LIBRARY.name} has no example with\n{block}"


CHECKS = {"sh": check_commands, "console": check_transcript, "json": check_json, "rust": check_rust}

# An example's python3 is this one, which has NumPy.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", type=Path, nargs="+")
parser.add_argument("--without", metavar="NAME", help="a page to leave out")
options = parser.parse_args()

for page in options.pages:
    if page.name == options.without:
        continue
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    for language, block in blocks:
        if language != "text":
            CHECKS.get(language, check_excerpt)(block)
    print(f"{page.name}: {len(blocks)} blocks")
