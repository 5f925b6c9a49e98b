"""Kubeconfigs are read as kubectl reads them, and no error quotes their logins."""

import os

import pytest

from bp_crossplane.cluster import SECRETS, connect
from bp_crossplane.errors import BpError

KUBECONFIG = """\
# Zoë's clusters
current-context: {name}
contexts: [{{name: {name}, context: {{cluster: {name}, user: {name}}}}}]
clusters: [{{name: {name}, cluster: {{server: "https://127.0.0.1:{port}"}}}}]
users: [{{name: {name}, {user}}}]
"""


def saved(path, port=1, user="user: {token: hush}", encoding="utf-8", newline=None):
    text = KUBECONFIG.format(name=path.name, port=port, user=user)
    path.write_text(text, encoding=encoding, newline=newline)
    return str(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_may_have_been_saved_on_windows(tmp_path, encoding):
    path = saved(tmp_path / "a", encoding=encoding, newline="\r\n")

    assert connect(path).address == "https://127.0.0.1:1"


def test_among_several_files_the_first_current_context_counts(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "unset").write_text('current-context: ""\n')
    idle = [str(tmp_path / name) for name in ("absent", "empty", "unset")]
    files = [saved(tmp_path / "a", 1), saved(tmp_path / "b", 2)]

    for paths in (files, idle + files):
        assert connect(os.pathsep.join(paths)).address == "https://127.0.0.1:1"
        assert connect(os.pathsep.join(paths), "b").address == "https://127.0.0.1:2"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("kind: Config\n\tusers: []\n", "line 2 is not valid YAML"),
        ("", "give --context"),
        ("# Zoë's clusters\n", "save it as UTF-8"),
        ("users: [a]\n", "not laid out as a kubeconfig"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    (tmp_path / "a").write_text(text, encoding="cp1252")

    with pytest.raises(BpError, match=words):
        connect(str(tmp_path / "a"))


@pytest.mark.parametrize(
    "user",
    [
        "token: hush",
        "user: {token: hush, auth-provider: {name: oidc, config: {refresh-token: hush}}}",
        r'user: {token: "hush\nhush"}',
        r'user: {token: "\ufeffhush"}',
    ],
    ids=["misplaced", "incomplete", "wrapped", "marked"],
)
def test_a_login_with_a_mistake_is_refused_and_not_quoted(tmp_path, user):
    with pytest.raises(BpError, match="kubeconfig") as refusal:
        connect(saved(tmp_path / "a", user=user)).get(SECRETS, "any")

    assert "hush" not in str(refusal.value)
