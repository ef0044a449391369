"""Sphinx's settings for `make docs`.

The source folder is the repository's root, so that the manual's links are the same on the site as
in plain Markdown. A link to a file that is no page becomes a download.
"""

import enum
import importlib
import pkgutil
import re
from pathlib import Path

from sphinx.util import logging

import swath

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "include/swath/swath.h"
XML = ROOT / "build/docs/xml"

project = "swath"
release = swath.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "bench/**.md", "tests/**.md"]
exclude_patterns = [".*", "**/.*", "build"]
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 4
default_role = "code"
html_theme = "furo"
html_title = f"swath {release}"
html_extra_path = ["index.html"]
html_static_path = html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
toc_object_entries_show_parents = "hide"

autodoc_typehints = "none"  # The docstrings give the types, in words.
napoleon_google_docstring = False
napoleon_use_param = napoleon_use_rtype = False

breathe_projects = {"swath": XML}
breathe_default_project = "swath"
breathe_domain_by_extension = {"h": "c"}
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False

nitpicky = True
nitpick_ignore_regex = [
    ("c:identifier", r"sw_builder|size_t|u?int\d+_t"),
    ("py:.*", r"(cuda|cupy|dask|jax|numpy|torch)\..*"),
]


def mend_function_pointers(app):
    """Doxygen 1.18 gives such a member the type `T (*)`, and Breathe puts its name after that."""
    split = re.compile(r"\(\*\)(</type>\s*<definition>.*</definition>\s*<argsstring>)")
    for path in XML.glob("struct*.xml"):
        path.write_text(split.sub(r"(*\1)", path.read_text()))


def add_navigation(app, name, source):
    """Makes the site's navigation from the tables of pages in the README and the reference."""
    if name in (root_doc, "docs/reference"):
        pages = re.findall(r"^\| \[(.+?)\]\((\S+\.md)\)", source[0], re.MULTILINE)
        entries = "".join(f"{title} <{path}>\n" for title, path in pages)
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{entries}```\n"
    elif name.endswith("/README"):  # Links lead to these, so they need no place in it.
        app.env.metadata[name]["orphan"] = True


def add_c_sections(app, name, source):
    """Gives the C reference a section for each group of swath.h, in the header's order."""
    if name == "docs/reference/swath.h":
        for group, title in re.findall(r"@defgroup (\w+) (.+)", HEADER.read_text()):
            source[0] += f"\n## {title}\n"
            for part in ("desc-only", "content-only"):
                source[0] += f"\n```{{doxygengroup}} {group}\n:{part}:\n:no-title:\n```\n"


def skip_member(app, what, name, member, skip, options):
    """Lists an enum's members, and not a named tuple's fields, which its docstring describes."""
    if isinstance(member, enum.Enum):
        return False
    return True if str(member.__doc__).startswith("Alias for field") else None


def public_modules(module):
    yield module
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not found.name.startswith("_"):
            yield from public_modules(importlib.import_module(f"{module.__name__}.{found.name}"))


def missing_python_names(env):
    """One entry serves a name that is in the `__all__` of both a module and its package."""
    entries = env.domains.python_domain.objects
    for module in public_modules(swath):
        for name in getattr(module, "__all__", []):
            if not {f"{module.__name__}.{name}", f"{module.__package__}.{name}"} & entries.keys():
                yield f"{module.__name__}.{name}"


def missing_c_names(env):
    """Doxygen refuses a name without a comment. This finds those that are in no group."""
    entries = {name.split(".")[-1] for name, *_ in env.domains.c_domain.get_objects()}
    names = re.findall(r"<name>((?:sw|SW)_\w+)</name>", (XML / "index.xml").read_text())
    return sorted(set(names) - entries)


def check_public_names(app, env):
    for name in (*missing_python_names(env), *missing_c_names(env)):
        logging.getLogger(__name__).warning(f"{name} has no entry in the reference")


def setup(app):
    app.connect("builder-inited", mend_function_pointers)
    app.connect("source-read", add_navigation)
    app.connect("source-read", add_c_sections)
    app.connect("autodoc-skip-member", skip_member)
    app.connect("env-check-consistency", check_public_names)
