"""The examples on every page in docs/ run, in a folder where cases.csv is the sample.

A page's `python` blocks share their names, and run in order with the `caseheat` lines of its `sh`
blocks. To leave a block out, open it with "```python no-run" or "```sh no-run".
"""

import gzip
import re
import shlex
from pathlib import Path

import pytest

import sample_data
from dashboard.cli import main

PAGES = sorted((Path(__file__).parent.parent / "docs").rglob("*.md"))
BLOCK = re.compile(r"^( *)```(python|sh) *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def commands(block):
    """Yield the arguments of each `caseheat` line that ends by itself, up to any pipe."""
    for line in block.replace("\\\n", " ").splitlines():
        if call := re.match(r"\s*(?:\S*/)?caseheat (.*?)(?: [|>&].*)?$", line):
            words = shlex.split(call[1], comments=True)
            serves = not words or words[0] == "serve" or words[0].startswith("-")
            if not serves or {"-h", "--help", "--version"} & set(words):
                yield words


def exit_status(words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


def run_examples(page):
    names = {"__name__": "__main__"}
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        indent, language, code = block.groups()
        code = re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
        if language == "python":
            lines_above = "\n" * text.count("\n", 0, block.start(3))  # For true line numbers.
            exec(compile(lines_above + code, page, "exec"), names)
        else:
            for words in commands(code):
                assert exit_status(words) == 0, f"caseheat {shlex.join(words)}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "cases.csv").write_bytes(gzip.decompress(sample_data.CASES.read_bytes()))
    monkeypatch.chdir(tmp_path)
    run_examples(page)


@pytest.mark.parametrize(
    ("language", "code", "error"),
    [("python", "1 / 0", ZeroDivisionError), ("sh", "caseheat cluster \\\n --no", AssertionError)],
)
def test_a_broken_example_fails_unless_it_is_marked(tmp_path, language, code, error):
    page = tmp_path / "page.md"
    page.write_text(f"```{language} no-run\n{code}\n```\n")
    run_examples(page)
    page.write_text(f"{page.read_text()}\n```{language}\n{code}\n```\n")
    with pytest.raises(error):
        run_examples(page)


def test_only_commands_that_end_are_run():
    block = "pip install caseheat\ncaseheat\ncaseheat --port 80\ncaseheat serve a.csv\n"
    block += ".venv/bin/caseheat cluster 'a b.csv' > a.json\ncaseheat --help  # All of it\n"
    assert list(commands(block)) == [["cluster", "a b.csv"], ["--help"]]
