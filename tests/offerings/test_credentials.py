"""Filling the shape of a binding's credentials."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.credentials import MissingValueError, references, render

VALUES = {"host": "db", "port": "5432", "password": "p@ss/${host}"}


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("${host}:${ port }", "db:5432"),
        ("${port|int}", 5432),
        ("${password}", "p@ss/${host}"),
        ("x://${password | url}@y", "x://p%40ss%2F%24%7Bhost%7D@y"),
        ("${ca|optional}", ""),
        ("${ca|optional|int}", None),
        ("$${host} $$ $host", "${host} $$ $host"),
        ([{"${host}": "${host}", "on": True}, 1], [{"${host}": "db", "on": True}, 1]),
    ],
)
def test_a_shape_is_filled(shape, expected):
    assert render({"key": shape}, VALUES) == {"key": expected}


@pytest.mark.parametrize(("shape", "name"), [("${ca}", "ca"), ("${password|int}", "password")])
def test_an_unusable_value_is_named_and_not_quoted(shape, name):
    with pytest.raises(MissingValueError) as raised:
        render({"key": shape}, VALUES)
    assert raised.value.name == name and "p@ss" not in str(raised.value)


def test_an_entry_for_metrics_is_there_only_with_a_domain():
    shape = {"host": "${host}", "metrics": ["http://${host}.${metrics.domain}"]}
    assert references(shape) == {"host", "metrics.domain"}
    assert render(shape, VALUES) == {"host": "db"}
    assert render(shape, VALUES | {"metrics.domain": "m"})["metrics"] == ["http://db.m"]


@given(st.text(alphabet="${}|a\n"))
def test_any_text_can_be_written_and_any_value_stays_as_it_is(text):
    shape = {"written": text.replace("${", "$${"), "value": "${a}"}
    assert render(shape, {"a": text}) == {"written": text, "value": text}
