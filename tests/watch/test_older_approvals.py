from workbench.files import approvals as store
from workbench.files.document import Document

TEXT = '{"env": {"ROOT": "/srv/data"}, "model": "opus"}'


def test_a_value_that_another_release_cut_out_as_a_secret_is_found_in_the_file(box, monkeypatch):
    file, approvals = box.path("settings.json"), store.Approvals(box.wb.source.home)
    with monkeypatch.context() as earlier:
        earlier.setattr(store, "document_secrets", lambda _: [(TEXT.index("/srv"), TEXT.index('"}'))])
        earlier.setattr(approvals._vault, "put", lambda *_: None)  # noqa: SLF001 - as with no keyring
        approvals.approve(file, Document(str(file), TEXT, "json"))
    present = Document(str(file), TEXT.replace("opus", "haiku"), "json")
    assert approvals.copy(approvals.get(file), present).text == TEXT
