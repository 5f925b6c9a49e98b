"""Where kustomize 5.8 reads a file otherwise than kubectl, and so than bp's own reader."""

import re

from bp_crossplane.fleet.sources import File
from bp_crossplane.manifests import Document, Finding

# As `json.detect_encoding` names them: "utf-16" has a byte order mark.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")
# Kustomize reads YAML 1.2, in which `no` is text, a date is a time, and a merge never overrides.
_BOOLEANS = {
    spell(word)
    for word in ("y", "n", "yes", "no", "on", "off")
    for spell in (str.lower, str.title, str.upper)
}
_BARE_BOOLEAN = re.compile(rf"[ \n\[{{,](?:{'|'.join(_BOOLEANS)})(?: *[\n,\]}}:]| +#)")
_BARE_DATE = re.compile(r"-(?<=[ \[,]\d{4}-)\d\d?-\d")
_PUNCTUATION = str.maketrans("[]{},:", " " * 6)
_COMMENT_LINE = re.compile(r"\n *#[^\n]*")
_DIRECTIVES = ("config.kubernetes.io/", "<<:", "!!")


def reading_faults(file: File) -> list[Finding]:
    """Why a file cannot be read: by bp, or else by kustomize, which knows fewer encodings."""
    if file.encoding in _ENCODINGS or not file.documents:
        return file.findings
    message = "kustomize cannot read UTF-32, or UTF-16 without a mark; save the file as UTF-8"
    return [Finding(file.documents[0].file, 1, "error", "encoding", message)]


def dropped_documents(file: File) -> list[Finding]:
    """Report the documents that kustomize would leave out without a word."""
    if file.encoding != "utf-16" or not (second := _second_document(file)):
        return []
    message = (
        "kustomize reads only the first document of a UTF-16 file, so Flux would delete this "
        "object and those after it; save the file as UTF-8"
    )
    return [second.finding((), "encoding", message)]


def is_read_differently(file: File) -> bool:
    """Tell whether only the real kustomize can say which objects a file holds."""
    is_json_stream = _second_document(file) and "\n---" not in file.text
    text = _COMMENT_LINE.sub("", f"\n{file.text}\n")
    if is_json_stream or any(each in text for each in _DIRECTIVES) or _BARE_DATE.search(text):
        return True
    # Looking for the words first is several times quicker than the pattern alone.
    words = text.translate(_PUNCTUATION).split()
    return not _BOOLEANS.isdisjoint(words) and bool(_BARE_BOOLEAN.search(text))


def _second_document(file: File) -> Document | None:
    """The items of a List are objects of one document."""
    return next((it for it in file.documents if it.source is not file.documents[0].source), None)
