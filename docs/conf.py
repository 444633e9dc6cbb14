"""Sphinx settings. The build needs no network."""

import ast
import re
import shutil
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

import sktwmhi
from sktwmhi.cli import COMMANDS

project = "sktwmhi"
author = copyright = "The sktwmhi developers"
release = sktwmhi.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "myst_parser",
    "numpydoc",
    "sphinx-mathjax-offline",  # the site is read from disk, often with no network
    "sphinx_gallery.gen_gallery",
    "sphinxarg.ext",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
default_role = "literal"
smartquotes_action = "qe"  # leaves the two hyphens of an option alone

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"  # the docstrings give types and shapes
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "within_subsection_order": "FileNameSortKey",
    "abort_on_example_error": True,
    "capture_repr": (),
    "download_all_examples": False,
    "write_computation_times": False,
}

html_theme = "pydata_sphinx_theme"
html_title = "sktwmhi"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_show_sourcelink = False
html_sidebars = {page: [] for page in ("index", "method", "results", "performance")}
html_theme_options = {"navbar_align": "left"}

SECTIONS = {
    "tell": "Finding a tell",
    "forms": "Grouping by form",
    "workflows": "At the next practice",
    "comparison": "Comparing methods",
    "classifier": "The classifier",
    "search": "The search for an importance",
    "datasets": "Loading and drawing clips",
    "video": "Video",
    "tracks": "Joint tracks",
    "body": "Following the athlete",
    "events": "Long recordings",
    "observation": "Masks, and what estimators take",
    "importance": "Importances",
    "templates": "Templates and their formulas",
    "features": "Features",
    "nets": "Networks",
    "output": "Reports and model files",
    "plotting": "Figures",
    "_base": "Errors and the cache",
}


def write_api_page() -> None:
    """List every public name under its layer, so that a new one can't be missed."""
    names = {layer: [] for layer in SECTIONS}
    for node in ast.parse(Path(sktwmhi.__file__).with_suffix(".pyi").read_text()).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            names[node.module.split(".")[0]] += [alias.name for alias in node.names]
    for layer in ("templates", "plotting"):
        own = [name for name in getattr(sktwmhi, layer).__all__ if name not in sktwmhi.__all__]
        names[layer] += [f"{layer}.{name}" for name in own]

    lines = ["Python API", "==========", "", "Every name imports from ``sktwmhi``.", ""]
    lines += [".. currentmodule:: sktwmhi", ""]
    for layer, title in SECTIONS.items():
        lines += [title, "-" * len(title), "", ".. autosummary::", "   :toctree:"]
        lines += ["   :nosignatures:", "", *(f"   {name}" for name in names[layer]), ""]
    folder = Path(__file__).parent / "reference" / "generated"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "api.rst").write_text("\n".join(lines))


def skip_member(app: Sphinx, what: str, name: str, *_: object) -> bool | None:
    """Leave out the methods that scikit-learn writes for routing metadata."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def link_examples(app: Sphinx, page: str, source: list[str]) -> None:
    """Lead a link to an example's file, which a code host shows, to its page in the gallery."""
    source[0] = re.sub(r"\]\(\.\./examples/(\w+)\.py\)", r"](gallery/\1.rst)", source[0])


def link_names(app: Sphinx, tree: nodes.document) -> None:
    """Link each public name's first mention in a Markdown page to the reference."""
    if not tree["source"].endswith(".md"):
        return
    names = {*sktwmhi.__all__, *(f"templates.{name}" for name in sktwmhi.templates.__all__)}
    names -= {*COMMANDS, "plotting", "templates"}  # `compare` may as well mean the command
    for code in list(tree.findall(nodes.literal)):
        if (name := code.astext()) in names and isinstance(code.parent, nodes.paragraph):
            names.remove(name)
            link = pending_xref(refdomain="py", reftype="obj", reftarget=f"sktwmhi.{name}")
            code.replace_self(link)
            link += code


def setup(app: Sphinx) -> None:
    """Connect the functions above."""
    write_api_page()
    app.connect("autodoc-skip-member", skip_member)
    app.connect("source-read", link_examples)
    app.connect("doctree-read", link_names)
