import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET

from tests.files.plain_data import canonical, hujson, model_edit, without_empty_tables
from workbench import FileError, WorkbenchError
from workbench.files.document import Document
from workbench.files.keys import format_key, parse_key
from workbench.files.line_changes import line_changes


def edit(text, key, value=UNSET, syntax="json"):
    return Document("f", text, syntax).with_value(parse_key(key), value).text


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ('{"a":1}', "b.c", [1, 2], '{"a":1,"b":{"c":[1,2]}}'),
        ('{ "a": 1 }\n', "b", 2, '{ "a": 1, "b": 2 }\n'),
        ('\ufeff{\r\n\t"a": 1\r\n}', "b.c", "é", '\ufeff{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": "é"\r\n\t}\r\n}'),
        ('{\n  "a" : 1\n}\n', "b", 2, '{\n  "a" : 1,\n  "b" : 2\n}\n'),
        ('{\n  "a": 1 // why\n}', "b", 2, '{\n  "a": 1, // why\n  "b": 2\n}'),
        ('{\n  "a": 1,\n}', "b", 2, '{\n  "a": 1,\n  "b": 2,\n}'),
        ("", "a", 1, '{\n  "a": 1\n}\n'),
        ("// only this", "a", 1, '// only this\n{\n  "a": 1\n}\n'),
        ('{\n  // "a": 1\n}', "b", 2, '{\n  // "a": 1\n  "b": 2\n}'),
        ('{"a": 1, "a": 2}', "a", 3, '{"a": 1, "a": 3}'),
        ('{"a": 1, "b": 0, "a": 2}', "a", UNSET, '{"b": 0}'),
        ('{"a": 1}', "a", True, '{"a": true}'),
        ('{"a": 1.0, "b": "\\u00e9"}', "a", 1, '{"a": 1.0, "b": "\\u00e9"}'),
        ('{\n  // about a\n  "a": 1, // more\n  "b": 2\n}', "a", UNSET, '{\n  // about a\n  // more\n  "b": 2\n}'),
        ('{\n  "a": 1, // more\n  "b": 2\n}', "b", UNSET, '{\n  "a": 1 // more\n}'),
        ('{"l": [\n  "x", // keep\n  "z"\n]}', "l", ["x", "y", "z"], '{"l": [\n  "x", // keep\n  "y",\n  "z"\n]}'),
        ('{"n": {env:N}, "a": 1}', "a", 2, '{"n": {env:N}, "a": 2}'),
    ],
)
def test_a_json_edit_follows_the_layout_of_the_file(before, key, value, after):
    assert edit(before, key, value) == after


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("a = 'x' # why\n", "a", "y", 'a = "y" # why\n'),
        ("\ufeffa = 1\r\n", "b", 2, "\ufeffa = 1\r\nb = 2\r\n"),
        ("a = 1", "b", 2, "a = 1\nb = 2"),
        ("# header\na = 1\nb = 2\n", "a", UNSET, "# header\nb = 2\n"),
        ("a = 1\n# about b\nb = 2 # why\n", "b", UNSET, "a = 1\n# about b\n# why\n"),
        ("#:schema x\n[t]\na = 1\n", "t", UNSET, "#:schema x\n"),
        ("", "s.b", {"command": "x"}, '[s.b]\ncommand = "x"\n'),
        ("t = { a = 1 }\n", "t.b", 2, "t = { a = 1, b = 2 }\n"),
        ('l = [\n  "x", # keep\n]\n', "l", ["x", "y"], 'l = [\n  "x", # keep\n  "y",\n]\n'),
    ],
)
def test_a_toml_edit_follows_the_layout_of_the_file(before, key, value, after):
    assert edit(before, key, value, "toml") == after


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1',
        '{"a": 1,,}',
        "{,}",
        '{"a": NaN}',
        '{"a": 1e999}',
        "{'a': 1}",
        '{"a": 1} x',
        '{"a": 1} /* x',
        "[" * 5000,
    ],
)
def test_malformed_json_is_refused_with_its_place(text):
    with pytest.raises(FileError, match=r"f: is not valid JSON: .* at line 1, column \d+"):
        edit(text, "b", 1)


def test_a_toml_error_does_not_quote_the_value():
    with pytest.raises(FileError, match="line 2, column") as refusal:
        edit("a = 1\ntoken = hunter2hunter2\n", "a", 2, "toml")
    assert "hunter2" not in str(refusal.value)


def test_toml_lines_are_found_past_multiline_values_and_table_arrays():
    text = 'a = """\n[no]\nb = 1\n"""\n[[s.c]]\nx = 1\n[[s.c]]\nx = [\n 1,\n]\n[p."a.b"]\nq.r = { t = 1 }\n'
    document = Document("f", text, "toml")
    paths = [("a",), ("no",), ("s",), ("s", "c", 1, "x"), ("p", "a.b", "q", "r", "t")]
    assert [document.line_of(path) for path in paths] == [1, None, 5, 8, 12]


@pytest.mark.parametrize("key", ["", "a..b", ".a", 'a"b', '"a'])
def test_a_malformed_key_is_refused(key):
    with pytest.raises(WorkbenchError, match="is not a key"):
        parse_key(key)


@given(st.lists(st.text(), min_size=1).map(tuple))
def test_any_key_can_be_spelled_and_read_back(path):
    assert parse_key(format_key(path)) == path


names = st.sampled_from(["a", "b", "c", "d.e", "é", "//", '"'])
scalars = st.booleans() | st.integers(-9, 9) | st.just(0.5) | st.text('ab/*,"\\}#\né', max_size=4)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3), max_leaves=8
)
documents = st.dictionaries(names, values, max_size=4)
edits = st.lists(
    st.tuples(st.lists(names, min_size=1, max_size=3).map(tuple), values | st.just(UNSET)), min_size=1, max_size=4
)


def untidy_json(value, random):
    def gap():
        return random.choice(["", "", " ", "\n  ", "\r\n\t", " /* , } */ ", ' // "x",\n'])

    if isinstance(value, dict):
        ends, items = ("{}", [f"{json.dumps(k)}{gap()}:{gap()}{untidy_json(v, random)}" for k, v in value.items()])
    elif isinstance(value, list):
        ends, items = "[]", [untidy_json(item, random) for item in value]
    else:
        return json.dumps(value)
    trailing = "," if items and random.random() < 0.4 else ""
    return ends[0] + ",".join(gap() + item + gap() for item in items) + trailing + gap() + ends[1]


@given(documents, edits, st.randoms(use_true_random=False))
def test_json_edits_agree_with_an_independent_parser(data, steps, random):
    document = Document("f", f"// top\n{untidy_json(data, random)}", "json")
    for path, value in steps:
        if model_edit(data, path, value):
            document = document.with_value(path, value)
            assert canonical(hujson(document.text)) == canonical(data)
            assert document.text.startswith("// top\n")


def untidy_toml(table, random, path=()):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{json.dumps(k)} = {inline(v)}" for k, v in value.items()) + "}"
        return "[" + ", ".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value)

    pairs, tables = "", ""
    for name, value in table.items():
        here, style = (*path, json.dumps(name)), random.random()
        if isinstance(value, dict) and style < 0.5:
            tables += f"\n# table\n[{'.'.join(here)}]\n{untidy_toml(value, random, here)}"
        elif isinstance(value, dict) and value and style < 0.75:
            pairs += "".join(f"{here[-1]}.{json.dumps(k)} = {inline(v)}\n" for k, v in value.items())
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value) and style < 0.7:
            tables += "".join(f"[[{'.'.join(here)}]]\n{untidy_toml(item, random, here)}" for item in value)
        else:
            pairs += f"{here[-1]} = {inline(value)}{random.choice(['', ' # note'])}\n"
    return pairs + tables


@given(documents, edits, st.randoms(use_true_random=False), st.sampled_from(["\n", "\r\n"]))
def test_toml_edits_agree_with_an_independent_parser(data, steps, random, newline):
    document = Document("f", f"# top\n{untidy_toml(data, random)}".replace("\n", newline), "toml")
    for path, value in steps:
        if model_edit(data, path, value):
            document = document.with_value(path, value)
            assert canonical(without_empty_tables(tomllib.loads(document.text))) == canonical(
                without_empty_tables(data)
            )
            assert "# top" in document.text
            assert document.text.count("\n") == document.text.count(newline)
        data = tomllib.loads(document.text)


some_lines = st.lists(st.sampled_from([f"{letter}\n" for letter in "aaabbcdefghijk"]), max_size=30)


@given(some_lines, some_lines, st.integers(0, 3))
def test_the_changed_lines_turn_one_text_into_the_other(old, new, context):
    rebuilt = [*old]
    for group in reversed(line_changes(old, new, context)):
        assert any(tag != "equal" for tag, *_ in group)
        for tag, start, end, new_start, new_end in reversed(group):
            assert tag != "equal" or old[start:end] == new[new_start:new_end]
            rebuilt[start:end] = new[new_start:new_end]
    assert rebuilt == new
