"""The manual's code runs, and its commands and links exist."""

import re
import runpy
import shlex
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from markdown_it import MarkdownIt

from sktwmhi.cli import COMMANDS, build_parser
from sktwmhi.output.model_schema import FORMAT_VERSION

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """Return each fenced block, padded so that its line numbers are the page's."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(1)) + match[1]
        for match in re.finditer(rf"^```(?:{language})\n(.*?)^```$", text, re.M | re.S)
    ]


def commands(page):
    lines = "\n".join(blocks(page, "console|sh|bat")).replace("\\\n", " ")
    return re.findall(r"^(?:\$ )?sktwmhi (.+)", lines, re.M)


def pages_with(find):
    return pytest.mark.parametrize("path", [*filter(find, PAGES)], ids=lambda path: path.name)


@pages_with(lambda page: blocks(page, "python"))
def test_python_blocks_run(path, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(path, "python"):
        if "VGGClassifier()" in block:
            request.getfixturevalue("imagenet")
        exec(compile(block, path, "exec"), names)
    plt.close("all")


@pages_with(commands)
def test_commands_parse(path):
    for command in commands(path):
        assert build_parser().parse_args(shlex.split(command, comments=True)).command in COMMANDS


def test_reference_has_every_command():
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert re.findall(r":path: (\w+)", text) == list(COMMANDS)


def tokens(page):
    """Return a page's blocks and what is inside them, as a code host parses it."""
    parsed = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in parsed for token in (block, *(block.children or ()))]


def links(page):
    """Return the file and the anchor of each relative link and picture."""
    found = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    found += re.findall(r'<img src="([^"]+)"', page.read_text(encoding="utf-8"))
    parts = [link.partition("#") for link in found if link and not link.startswith("https:")]
    return [((page.parent / file).resolve() if file else page, name) for file, _, name in parts]


def anchors(page):
    titles = [b.content for a, b in pairwise(tokens(page)) if a.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def plain_pages():
    """Return the README and every page that a reader reaches from it."""
    pages = [ROOT / "README.md"]
    for page in pages:
        reached = {file for file, _ in links(page) if file.suffix == ".md" and file.exists()}
        pages += sorted(reached - {*pages})
    return pages


each_plain_page = pytest.mark.parametrize("path", plain_pages(), ids=lambda path: path.name)


def test_readme_leads_to_every_page_that_needs_no_sphinx():
    site_only = {"changelog", "commands", "guides", "index", "reference"}
    assert {page.stem for page in {*PAGES} - {*plain_pages()}} == site_only


@each_plain_page
def test_page_is_plain_markdown(path):
    sphinx_only = r"\{[\w:-]+\}`|^\s*(?:```|~~~)\{|^\s*:::|^\(.+\)=$|\.rst[)#]"
    assert re.findall(sphinx_only, path.read_text(encoding="utf-8"), re.M) == []


@each_plain_page
def test_links_and_anchors_resolve(path):
    for file, anchor in links(path):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_model_page_gives_the_present_version():
    text = (ROOT / "docs" / "model-files.md").read_text(encoding="utf-8")
    assert f"`version` is {FORMAT_VERSION}," in text


def test_benchmark_rewrites_only_the_named_table(tmp_path, monkeypatch, capsys):
    common = runpy.run_path(ROOT / "benchmarks" / "_common.py")
    monkeypatch.setitem(common["regenerate"].__globals__, "ROOT", tmp_path)
    text = (
        "A\n<!-- benchmarks/b.py one -->{}<!-- end -->\n<!-- benchmarks/b.py two -->2<!-- end -->"
    )
    (page := tmp_path / "docs" / "page.md").parent.mkdir()
    page.write_text(text.format("1"))

    def one():
        common["target"]("The score", 0.5, at_least=0.9)
        return ["new", "table"]

    def run(*names):
        monkeypatch.setattr("sys.argv", ["b.py", *names])
        common["regenerate"]("b.py", {"one": one, "two": None, "unmarked": None})

    for names in (["one", "unknown"], ["one", "unmarked"]):
        with pytest.raises(SystemExit):
            run(*names)
        assert page.read_text() == text.format("1")
    run("one")
    assert page.read_text() == text.format("\n\nnew\n\ntable\n\n")
    assert "MISSED: The score is 0.5" in capsys.readouterr().out
