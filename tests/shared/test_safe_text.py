from workbench.shared.safe_text import encodable, from_legible, legible, printable, visible, without_unseen

HOSTILE = "é\x1b[2J\u202eb\udcff\tc\n"


def test_unseen_characters_are_spelled_out_unless_kept():
    assert visible(HOSTILE) == r"é\x1b[2J\u202eb\udcff\tc\n"
    assert visible(HOSTILE, keep="\t\n") == r"é\x1b[2J\u202eb\udcff" + "\tc\n"


def test_unseen_characters_can_be_dropped_or_blanked():
    assert without_unseen(HOSTILE) == "é[2Jb\tc\n"
    assert printable(HOSTILE) == "é [2J b  c\n"


def test_a_name_that_is_not_utf_8_can_be_carried_and_recovered():
    assert encodable("é\udcff") == "é?"
    assert legible("é\udcff") == r"é\udcff"
    assert from_legible(r"é\udcff") == "é\udcff"
