import base64
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from tests.sandbox import OPENCODE
from workbench import WorkbenchError
from workbench.context import fetching
from workbench.plugins import npm

SOURCE = "npm:@shop/bell"


@pytest.fixture
def publish(box):
    """Publish a version to a loopback registry, which the home's .npmrc names."""
    pages, versions = {}, {}

    class Registry(BaseHTTPRequestHandler):
        def do_GET(self):
            body = pages.get(unquote(self.path))
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    def add(version, extra=None, *, served=None):
        package = {"name": "@shop/bell", "version": version, "scripts": {"postinstall": f"touch {box.root}/ran"}}
        files = {"package/package.json": json.dumps(package).encode(), "package/index.js": b"//"} | (extra or {})
        with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                if isinstance(content, str):
                    member.type, member.linkname = tarfile.SYMTYPE, content
                else:
                    member.size = len(content)
                archive.addfile(member, io.BytesIO(content) if member.size else None)
        checksum = base64.b64encode(hashlib.sha512(stream.getvalue()).digest()).decode()
        versions[version] = {"dist": {"tarball": f"{url}/{version}.tgz", "integrity": f"sha512-{checksum}"}}
        pages[f"/{version}.tgz"] = served or stream.getvalue()
        pages["/@shop/bell"] = json.dumps({"dist-tags": {"latest": version}, "versions": versions}).encode()

    npm._release.cache_clear()  # noqa: SLF001 - a port may be handed out twice
    with HTTPServer(("127.0.0.1", 0), Registry) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        box.write("~/.npmrc", f"\ufeffregistry = {url}/\r\n")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield add
        server.shutdown()


def test_a_package_is_copied_without_running_its_scripts(box, publish):
    publish("1.0.0")
    change = box.wb.install_plugins("zidane", SOURCE)
    publish("1.1.0")
    change.apply()
    assert box.json("~/.agents/extensions/bell/package.json")["version"] == "1.0.0"
    box.wb.update_plugin("zidane", "bell").apply()
    assert box.wb.plugins("zidane").revision.tolist() == ["1.1.0"]
    assert not (box.root / "ran").exists()


def test_opencode_lists_the_version_and_keeps_its_options(box, publish):
    publish("1.0.0")
    box.wb.install_plugins("opencode", SOURCE).apply()
    assert box.json(OPENCODE) == {"plugin": ["@shop/bell@1.0.0"]}
    box.write(OPENCODE, {"plugin": [["@shop/bell@1.0.0", {"loud": True}]]})
    publish("2.0.0")
    box.wb.update_plugin("opencode", "@shop/bell").apply()
    assert box.json(OPENCODE) == {"plugin": [["@shop/bell@2.0.0", {"loud": True}]]}


@pytest.mark.parametrize(
    ("extra", "served", "cause"),
    [
        ({}, b"altered", "checksum"),
        ({"package/../../out": b"x"}, None, "not a path inside"),
        ({"package/link": "../../out"}, None, "not a plain file"),
        ({"package/large": bytes(200_000)}, None, "past the limit"),
    ],
)
def test_a_bad_tarball_is_refused(box, publish, monkeypatch, extra, served, cause):
    monkeypatch.setattr(fetching, "MAX_FOLDER_BYTES", 100_000)
    publish("1.0.0", extra, served=served)
    with pytest.raises(WorkbenchError, match=cause):
        box.wb.install_plugins("zidane", SOURCE)


@pytest.mark.parametrize(
    ("source", "cause"), [("npm:absent", "404"), (f"{SOURCE}@9", "not a published"), ("npm:../x", "not an npm package")]
)
def test_a_wrong_name_is_explained(box, publish, source, cause):
    publish("1.0.0")
    with pytest.raises(WorkbenchError, match=cause):
        box.wb.install_plugins("zidane", source)
