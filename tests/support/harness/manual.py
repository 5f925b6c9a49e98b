"""Reads the code blocks of the README and the docs."""

import re
import shlex
import textwrap

from support import REPO

PAGES = sorted([*REPO.glob("*.md"), *REPO.glob("docs/**/*.md")])


def fenced(page):
    """The language and the text of each fenced block. `page` is from the root."""
    found = re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```", (REPO / page).read_text())
    return [(language, textwrap.dedent(text)) for language, text in found]


def blocks(page, *languages):
    """The text of each fenced block in one of these languages."""
    return [text for language, text in fenced(page) if language in languages]


def commands(page, *programs):
    """The arguments of each call of one of these programs in the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    lines += re.findall(r"(?m)^\$ (.*)", "".join(blocks(page, "console")))
    calls = []
    for part in (part for line in lines for part in re.split(r" \| | && ", line)):
        words = shlex.split(re.sub(r"^(\w+=\S+ )+| [<>] .*", "", part), comments=True)
        if words and words[0] in programs:
            calls.append(words[1:])
    return calls
