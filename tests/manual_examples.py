"""Runs the blocks of a page of the manual."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
WALK = ROOT / "docs" / "walk.md"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# One process a page, as a reader's own would be. Commands run in it too, to save starting Python.
PRELUDE = """
def _command(line):
    import shlex, subprocess, sys
    from intervalbench.cli import main
    program, *words = shlex.split(line, comments=True)
    try:
        if program == "intervalbench":
            main(words)
        sys.exit(subprocess.call([sys.executable, "-m", program, *words]))
    except SystemExit as stop:
        assert not stop.code, line
"""


def steps(page):
    """Python for each block. One that starts with `# name.ext` is a file; other commands need a network."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"# ([\w-]+\.(?:py|toml|csv))\n", text):
            yield f"__import__('pathlib').Path({named[1]!r}).write_text({text!r}, encoding='utf-8')"
        elif language == "python":
            yield text
        elif language == "sh":
            lines = text.replace("\\\n", "").splitlines()
            yield from (
                f"_command({line!r})" for line in lines if line.startswith(("intervalbench ", "pytest"))
            )


def run_page(page, python, folder):
    (folder / "page.py").write_text("\n".join([PRELUDE, *steps(page)]), encoding="utf-8")
    done = subprocess.run([python, "page.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout
