import pytest

from workbench import WorkbenchError
from workbench.files.document import Document
from workbench.files.dotenv import env_values, with_env_value
from workbench.files.masking import MASK, mask_document

TEXT = '# Ours\n\nexport A = one # first\nB="x" # say "y"\nC="line\nA=inside\nlast"\nD= # to do\nE=\'z\''
VALUES = {"A": "one", "B": "x", "C": "line\nA=inside\nlast", "D": "", "E": "z"}
WRITTEN = {"A": "one", "B": '"x"', "C": '"line\nA=inside\nlast"', "E": "'z'"}


def test_comments_and_values_of_several_lines_are_read():
    assert env_values(TEXT) == env_values("\ufeff" + TEXT.replace("\n", "\r\n")) == VALUES


@pytest.mark.parametrize("name", WRITTEN)
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_edit_changes_one_value_and_no_other_byte(name, start, ending):
    text, expected = (start + lines.replace("\n", ending) for lines in (TEXT, TEXT.replace(WRITTEN[name], "'new'", 1)))
    assert with_env_value(text, name, "'new'") == expected


def test_a_value_stays_apart_from_the_comment_of_an_empty_one():
    assert env_values(with_env_value(TEXT, "D", "new")) == VALUES | {"D": "new"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", "N=1\n"), ("A=1", "A=1\nN=1\n"), ("A=1\r\n", "A=1\r\nN=1\r\n"), ("N=2\nN=3", "N=1\nN=1")],
)
def test_a_new_name_gets_a_last_line_and_a_repeated_one_changes_everywhere(text, expected):
    assert with_env_value(text, "N", "1") == expected


def test_an_edit_that_an_open_quote_would_swallow_is_refused():
    with pytest.raises(WorkbenchError, match="quote left open"):
        with_env_value("A='open\nB=2\n", "N", "'1'")


@pytest.mark.parametrize("name", [".env", "secrets.env", ".env.local", ".envrc"])
@pytest.mark.parametrize("value", ['"dummy\ndummy=dummy\n\ndummy"', "'dummy\r\ndummy'", '"dummy\ndummy dummy'])
def test_every_line_of_a_value_is_masked(name, value):
    masked = mask_document(Document(name, f"# Ours\n# OLD=dummy\nA={value}\nB=dummy\n", "text"))
    assert "dummy" not in masked
    assert masked.startswith(f"# Ours\n# OLD={MASK}\nA={MASK}")
    assert masked.endswith(f"\nB={MASK}\n")
