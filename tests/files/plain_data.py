"""Read and edit plain data, to check documents against."""

import json

import tree_sitter_hujson
from msgspec import UNSET
from tree_sitter import Language, Parser


def model_edit(data, path, value):
    """The same edit on plain data. False if the path runs through something that is no object."""
    holder = data
    for name in path[:-1]:
        if name not in holder and value is UNSET:
            return True
        holder = holder.setdefault(name, {})
        if not isinstance(holder, dict):
            return False
    if value is UNSET:
        holder.pop(path[-1], None)
    else:
        holder[path[-1]] = json.loads(json.dumps(value))
    return True


def hujson(text):
    root = Parser(Language(tree_sitter_hujson.language())).parse(text.encode()).root_node
    assert not root.has_error, text

    def read(node):
        children = [child for child in node.named_children if child.type != "comment"]
        if node.type == "object":
            return {read(pair.child_by_field_name("key")): read(pair.child_by_field_name("value")) for pair in children}
        if node.type == "array":
            return [read(child) for child in children]
        return read(children[0]) if node is root else json.loads(node.text)

    return read(root)


def canonical(data):
    return json.dumps(data, sort_keys=True)


def without_empty_tables(value):
    if isinstance(value, list):
        return [without_empty_tables(item) for item in value]
    if isinstance(value, dict):
        return {k: kept for k, v in value.items() if (kept := without_empty_tables(v)) != {}}
    return value
