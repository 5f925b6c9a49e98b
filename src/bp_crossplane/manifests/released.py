"""Names that version 0.1.0 exported, and that bp itself no longer uses."""

import json


def encoding_of(content: bytes) -> str:
    """As `json.detect_encoding`, but with the byte order spelt out and no word of a mark."""
    encoding = json.detect_encoding(content).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-{'le' if content.startswith(bytes([0xFF])) else 'be'}"
    return encoding
