"""The manual's examples run and print what it shows, its links lead somewhere, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from pages import DOCS, PAGES, README, ROOT, anchors_of, blocks_of, commands_of, links_of, text_of, words_of
from typer.main import get_command

import relatum
from relatum.api.demonstration import ARTICLES
from relatum.cli import app
from relatum.models.quick.encoder import open_encoder
from relatum.models.systems import SYSTEMS

COMMANDS = get_command(app).commands
# These wait for Ctrl-C, install things, or need a server or a corpus.
NEVER_RUN = re.compile(r"(relatum (annotate|serve)|pip|make|npm|curl|ray|python (benchmarks/|starter/|-m spacy))\b")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def files(model_folder, tmp_path_factory):
    """What an example may take for granted."""
    folder = tmp_path_factory.mktemp("manual")
    for source, name in (ROOT / "examples", "examples"), (ARTICLES, "articles"), (model_folder, "model"):
        shutil.copytree(source, folder / name)
    shutil.copy(ROOT / "examples/news.jsonl", folder / "labels.jsonl")
    return folder


@pytest.fixture
def brief_training(small_encoder, monkeypatch):
    """Every system really trains, but for one epoch and on two layers."""

    def brief(fit):
        def fit_briefly(documents, schema, options, dev=()):
            return fit(documents, schema, replace(options, encoder=str(small_encoder), epochs=1), dev)

        return fit_briefly

    for package in map(import_module, set(SYSTEMS.values())):
        monkeypatch.setattr(package, "fit", brief(package.fit))
    monkeypatch.setattr("relatum.models.quick.encoder.DEFAULT_ENCODER", str(small_encoder))
    open_encoder.cache_clear()
    yield
    open_encoder.cache_clear()


def run_line(line):
    words = words_of(line)
    if words[0] == "relatum" and commands_of(line) == [words] and "*" not in line:
        assert not app(words[1:], standalone_mode=False), line
    else:
        subprocess.run(["bash", "-eo", "pipefail", "-c", line], check=True)


@every_page
def test_the_examples_run_and_print_what_the_page_shows(page, files, brief_training, tmp_path, monkeypatch, capfd):
    blocks = [block for block in blocks_of(page) if not block.note.startswith("not run: ")]
    if any("spacy" in block.code for block in blocks) and not find_spec("fr_core_news_md"):
        pytest.skip("spaCy's pipelines are not installed: see docs/published-systems.md")
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "page"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    variables = {}
    for block in blocks:
        if block.note.startswith("append to "):
            with Path(block.note.removeprefix("append to ")).open("a", encoding="utf-8") as file:
                file.write(f"\n{block.code}")
        elif block.language == "python":
            exec(compile(block.code, page.name, "exec"), variables)
        elif block.language == "sh":
            for line in block.lines:
                if not NEVER_RUN.match(line):
                    run_line(line)
        printed = capfd.readouterr().out
        if block.shown and block.language in ("sh", "python"):
            assert OutputChecker().check_output(block.shown, printed, ELLIPSIS | NORMALIZE_WHITESPACE), printed


@every_page
def test_even_the_commands_that_are_not_run_exist(page):
    lines = [line for block in blocks_of(page) if block.language == "sh" for line in block.lines]
    for program, *arguments in (command for line in lines for command in commands_of(line)):
        if program == "relatum" and not any(word in ("--help", "--version") for word in arguments):
            COMMANDS[arguments[0]].make_context(arguments[0], arguments[1:])
    scripts = re.findall(r"\b(?:benchmarks|starter)/\w+\.py", text_of(page))
    assert [script for script in scripts if not (ROOT / script).exists()] == []


@every_page
def test_every_link_leads_somewhere(page):
    def leads_somewhere(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [link for link in links_of(page) if not leads_somewhere(link)] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {ROOT / link.partition("#")[0] for link in links_of(README)} >= set(PAGES) - {README}
    assert {page.parent / link for page in PAGES for link in links_of(page)} >= set(DOCS.glob("images/*"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    texts = [text for text in map(text_of, DOCS.glob("*.md")) if re.search(rf"(relatum |`){name}\b", text)]
    named = set(re.findall(r"--[\w-]+", " ".join(texts)))
    options = [option.opts + option.secondary_opts for option in COMMANDS[name].params if option.opts[0][0] == "-"]
    assert len(texts) > 0
    assert [spellings for spellings in options if named.isdisjoint(spellings)] == []


def test_every_python_name_is_documented():
    assert set(relatum.__all__) - set(re.findall(r"relatum\.(\w+)", text_of(DOCS / "python.md"))) == set()
