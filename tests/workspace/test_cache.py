"""What the cache keeps is never stale, and no state of the cache changes a result."""

import shutil
import sys

import pytest

from bp_crossplane import cache
from bp_crossplane.blueprint import template_chart
from bp_crossplane.errors import InputError
from support import REPO
from support.harness.cli import run
from support.harness.programs import need


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setenv("BP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("BP_NO_CACHE", raising=False)
    return tmp_path / "cache/results"


@pytest.fixture
def wrap(results):
    calls = []

    @cache.kept
    def wrap(value):
        calls.append(value)
        return [value]

    wrap.calls = calls
    return wrap


def test_work_is_done_once_for_each_input_and_callers_get_copies(wrap):
    inputs = [1, 1.0, True, "1", b"1", {"a": 1, "b": 2}, {"b": 2, "a": 1}]
    for value in inputs * 3:
        result = wrap(value)
        assert repr(result) == repr([value])
        result.clear()
    assert repr(wrap.calls) == repr(inputs)


@pytest.mark.parametrize("damage", ["empty", "cut", "changed", "another's", "folder"])
def test_a_damaged_entry_is_worked_out_again(wrap, results, damage):
    wrap("first")
    (other,) = results.iterdir()
    wrap("second")
    (entry,) = set(results.iterdir()) - {other}
    stored = entry.read_bytes()
    entry.unlink()
    if damage == "folder":
        entry.mkdir()
    else:
        damaged = {"cut": stored[:-2], "changed": stored.replace(b"second", b"secant")}
        entry.write_bytes((damaged | {"empty": b"", "another's": other.read_bytes()})[damage])

    assert wrap("second") == ["second"]
    assert set(results.iterdir()) == {entry, other}


def test_a_cache_that_cannot_be_written_only_costs_time(wrap, results):
    results.parent.touch()

    assert [wrap(1), wrap(1)] == [[1], [1]]


def test_it_can_be_switched_off(wrap, results, monkeypatch):
    monkeypatch.setenv("BP_NO_CACHE", "1")

    assert [wrap(1), wrap(1)] == [[1], [1]] and wrap.calls == [1, 1]
    assert not results.exists()


def test_a_run_that_finds_it_full_makes_room(wrap, results):
    results.mkdir(parents=True)
    for number in range(5):
        with (results / str(number)).open("wb") as sparse:
            sparse.truncate(cache.MAX_KEPT_BYTES // 4)

    wrap(1)

    assert sum(it.stat().st_size for it in results.iterdir()) < cache.MAX_KEPT_BYTES * 0.6


def test_one_run_cannot_fill_it_without_end(wrap, results, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KEPT_BYTES", 2**20)

    for number in range(100):
        wrap(bytes([number]) * 50_000)

    assert sum(it.stat().st_size for it in results.iterdir()) < 2**20 * 1.2


def test_a_change_to_bp_or_to_a_library_leaves_all_that_was_kept_behind(results, tmp_path):
    package = tmp_path / "bp_crossplane"
    package.mkdir()
    for name in ("__init__.py", "cache.py", "errors.py"):
        shutil.copy(REPO / "src/bp_crossplane" / name, package)

    def recall(fresh):
        code = f"from bp_crossplane.cache import recalled; print(recalled(0, lambda: {fresh}))"
        return int(run(sys.executable, "-c", code, cwd=tmp_path).stdout)

    assert [recall(1), recall(2)] == [1, 1]
    (package / "table.schema.yaml").touch()
    assert recall(3) == 3
    (tmp_path / "library-2.dist-info").mkdir()
    assert recall(4) == 4


class TestHelm:
    @pytest.fixture
    def chart(self, tmp_path):
        need("helm")
        (tmp_path / "templates").mkdir()
        (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: a\nversion: 1.0.0\n")
        return tmp_path

    def test_every_file_and_value_counts(self, chart):
        template = 'a: {{ .Files.Get "word" }} {{ .Values.stage }} {{ .Values.b }}'
        (chart / "templates/a.yaml").write_text(template)
        for word, stage, value in ("abc", "xbc", "xdc", "xde", "abc"):
            (chart / "word").write_text(word)
            assert template_chart(chart, stage, {"b": value}) == [{"a": f"{word} {stage} {value}"}]

        (chart / "templates/a.yaml").write_text('{{ fail "no" }}')
        with pytest.raises(InputError):
            template_chart(chart, "b", {"b": "c"})

    @pytest.mark.parametrize("action", ["uuidv4", "(now).UnixNano", "tpl .Values.b ."])
    def test_what_asks_the_clock_or_chance_is_run_each_time(self, chart, action):
        (chart / "templates/a.yaml").write_text(f"a: x{{{{ {action} }}}}")
        values = {"b": "{{ randAlpha 20 }}"} if "tpl" in action else {}

        assert template_chart(chart, "apis", values) != template_chart(chart, "apis", values)
