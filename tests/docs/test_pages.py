"""What holds for every page. Each topic's own tests also run its steps."""

import functools
import re
import subprocess

import pytest

from bp_crossplane.blueprint import Report, admit_documents, compose_claims
from bp_crossplane.blueprint.reference import reference_pages
from bp_crossplane.cli.frame import collect_tasks
from bp_crossplane.cli.parsing import TaskParser
from bp_crossplane.manifests import parse_documents
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.harness.manual import PAGES, blocks, commands
from support.harness.programs import need


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_what_the_xrds_say():
    written = {path.name: path.read_text() for path in REPO.glob("docs/reference/*.md")}
    assert written == reference_pages(own_blueprint()), "run ./bp reference"


def test_every_field_is_described():
    rows = [row for page in reference_pages(own_blueprint()).values() for row in page.splitlines()]
    assert [row for row in rows if row.endswith("|  |")] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[\w/-]+\.md)", (REPO / "README.md").read_text()))
    pages = {*REPO.glob("docs/**/*.md")} - {*REPO.glob("docs/reference/[a-z]*.md")}
    assert linked == {str(page.relative_to(REPO)) for page in pages}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_manifest_parses_and_every_claim_composes():
    blueprint, report = own_blueprint(), Report()
    for page in PAGES:
        # These show kinds that their own tests add first.
        for text in blocks(page, "yaml") if not page.name.startswith("adding-") else []:
            objects = [each for each in parse_documents(text, page.name) if "kind" in each.data]
            ours = [each for each in objects if "openova" in each.data["apiVersion"]]
            admitted = admit_documents(blueprint, ours, report)
            values = blueprint.values_with_everything
            compose_claims(blueprint, admitted, values, report, dangling="warning")
    report.finish(blueprint)
    assert report.errors == []
    assert report.checked["claim"] >= 10


def test_every_shell_block_parses_and_every_bp_command_has_such_flags():
    tasks, calls = collect_tasks().tasks, 0
    for page in PAGES:
        for text in blocks(page, "sh"):
            subprocess.run(["bash", "-n"], input=text, text=True, check=True)
        for task, *words in commands(page, "bp", "./bp"):
            if not task.startswith("--") and "--help" not in words:
                TaskParser(task, tasks[task]).read(words)
                calls += 1
    assert calls >= 30


@pytest.mark.parametrize("program", ["kubectl", "helm", "flux", "cosign", "tofu"])
def test_every_other_command_has_such_flags(program):
    @functools.cache
    def help_of(*words):
        done = subprocess.run([need(program), *words], capture_output=True, text=True, check=False)
        return done.stdout

    calls = [words for page in PAGES for words in commands(page, program)]
    assert calls
    for words in calls:
        plain = [word for word in words if re.fullmatch(r"[a-z][a-z-]*", word)]
        if words[0] in ("-n", "--namespace"):
            plain.remove(words[1])
        text = help_of(*plain[:3], "--help") + (help_of("options") if program == "kubectl" else "")
        flags = [word.partition("=")[0] for word in words if word.startswith("--")]
        assert plain[0] in text
        assert [flag for flag in flags if flag not in text] == [], words
