"""A scan around one place of a large file passes over the rest, and misses nothing at that place."""

import json

import pytest

from workbench.files.document import Document

MEMBERS = {f"p{number}": {"a": {"b": number}, "text": '},"x":{', "list": [{"c": 1}]} for number in range(600)}


@pytest.mark.parametrize("layout", [{"indent": 2}, {"indent": 0}, {"separators": (",", ":")}, {}])
def test_every_place_is_found_under_its_own_path(layout):
    text = json.dumps({"first": MEMBERS, "second": MEMBERS, "items": [*MEMBERS.values()], "last": 1}, **layout)
    document = Document("a.json", text, "json")
    for place in range(0, len(text), len(text) // 23):
        near, everything = (
            [(span.path, span.start, span.end) for span in spans if span.start <= place + 30 and place <= span.end]
            for spans in (document.spans_near([(place, place + 30)]), document.spans)
        )
        assert near == everything


def test_distant_members_are_passed_over_and_one_scan_serves_the_places_within_it():
    text = json.dumps({"projects": {f"p{number}": {"a": "b" * 300} for number in range(5000)}}, indent=2)
    document, end = Document("a.json", text, "json"), len(text)
    spans = document.spans_near([(end - 500, end)])
    assert len(spans) < 100
    assert document.spans_near([(end - 100, end - 50)]) is spans
