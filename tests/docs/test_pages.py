"""What holds for every page. Each topic's own tests also run its steps."""

import ast
import functools
import re
import subprocess
from fnmatch import fnmatch

import pytest

from bp_crossplane.blueprint import Report, admit_documents, compose_claims
from bp_crossplane.blueprint.reference import is_written_by_bp, reference_pages
from bp_crossplane.cli.frame import collect_tasks
from bp_crossplane.cli.parsing import TaskParser
from bp_crossplane.cli.reference_pages import bp_pages, described_rules
from bp_crossplane.manifests import parse_documents
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.harness.manual import PAGES, blocks, commands
from support.harness.programs import need

GUIDES = sorted(REPO.glob("docs/guides/*.md"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rules_in(tree):
    """The names of the rules that a module gives to a finding, where they are written out."""
    position = {"finding": 1, "fault": 1, "refusal": 1, "doubt": 1, "Violation": 1, "Finding": 3}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        rule = dict(enumerate(call.args)).get(position.get(name))
        if isinstance(rule, ast.Constant) and re.fullmatch(r"[a-z-]+", str(rule.value)):
            yield rule.value


def test_the_reference_is_what_the_source_says():
    folder = REPO / "docs/reference"
    pages = filter(is_written_by_bp, folder.rglob("*.md"))
    written = {str(path.relative_to(folder)): path.read_text() for path in pages}
    wanted = reference_pages(own_blueprint()) | bp_pages(own_blueprint())
    assert written == wanted, "run ./bp reference"


def test_the_rules_that_are_described_are_those_that_the_source_gives():
    packages = ("manifests", "workspace", "kube", "blueprint", "simulate", "fleet")
    folders = [REPO / "src/bp_crossplane" / name for name in packages]
    folders.append(REPO / "platform/crossplane/families")
    texts = [path.read_text() for folder in folders for path in folder.rglob("*.py")]
    given = {rule for text in texts for rule in rules_in(ast.parse(text))}
    families = own_blueprint().families.values()
    given |= {key.rule for family in families for key in family.unique_keys}
    described = {rule for topic in described_rules(own_blueprint()).values() for rule in topic}

    missing = {it for it in given if not any(fnmatch(it, each) for each in described)}
    # Only `bp adopt` edits files, and only `bp render` reads what is observed.
    assert missing == {"edit", "observed"}, "describe it in a findings.yaml"
    source = "".join(texts)
    assert [it for it in described - given if f'"{it.rstrip("*")}' not in source] == []


def test_the_tutorial_and_the_guides_can_be_read_at_one_sitting():
    pages = [REPO / "docs/tutorial.md", *GUIDES]
    assert sum(len(page.read_text().split()) for page in pages) < 9000


def test_a_guide_begins_with_the_commands():
    openings = {page.name: re.split(r"```(?:sh|console)\n", page.read_text())[0] for page in GUIDES}
    assert len(openings) > 10
    assert [name for name, text in openings.items() if len(text.split()) > 70] == []


def test_only_one_page_and_one_line_say_what_has_never_run():
    untried = r"(?i)(never|not|nothing has)\s+(been\s+)?(run|tried)\s+(against|on|with|it)|unproven"
    found = [page.name for page in PAGES for _ in re.findall(untried, page.read_text())]
    assert [name for name in found if name not in ("testing.md", "CONTRIBUTING.md")] == [
        "README.md"
    ]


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


def test_every_page_that_the_source_names_exists():
    folders = ("src", "platform", "charts")
    files = [
        it for top in folders for it in (REPO / top).rglob("*") if it.suffix in (".py", ".yaml")
    ]
    named = {page for it in files for page in re.findall(r"docs/[\w/-]+\.md", it.read_text())}
    assert named and [page for page in named if not (REPO / page).exists()] == []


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
