"""Downloads go through the one HTTP client, within their limits."""

import platform
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.accounts.providers import LoopbackProvider
from workbench import WorkbenchError
from workbench.files.downloading import download


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def server():
    with LoopbackProvider(key=None) as running:
        yield running


@pytest.fixture
def certificate(tmp_path):
    """The file has a self-signed certificate for the loopback address, and its key."""
    key, now, name = (
        ec.generate_private_key(ec.SECP256R1()),
        datetime.now(UTC),
        x509.Name.from_rfc4514_string("CN=test"),
    )
    day, address = timedelta(days=1), x509.IPAddress(ip_address("127.0.0.1"))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(x509.SubjectAlternativeName([address]), critical=False).sign(key, hashes.SHA256())
    pem, file = serialization.Encoding.PEM, tmp_path / "loopback.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(signed.public_bytes(pem) + private)
    return file


def test_on_macos_the_keychains_certificates_are_trusted_and_no_others(certificate, monkeypatch):
    keychain = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(truststore, "SSLContext", lambda _: keychain)
    with LoopbackProvider(key=None, certificate=certificate) as server:
        with pytest.raises(WorkbenchError, match="certificate verify failed"):
            download(f"{server.endpoint}/models", 1000, 5)
        keychain.load_verify_locations(certificate)
        assert b"alpha" in download(f"{server.endpoint}/models", 1000, 5)


def test_a_certificate_file_in_the_environment_counts_for_a_local_provider_too(box, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with LoopbackProvider(certificate=certificate) as server:
        assert box.wb.check_credential(server.save(box.wb)).result == "works"


def test_redirects_are_followed_but_not_for_ever(server):
    with LoopbackProvider(key=None) as mover:
        mover.answer(302, {}, location=f"{server.endpoint}/models")
        assert b"alpha" in download(mover.origin, 1000, 5)
        mover.answer(302, {}, location="/again")
        with pytest.raises(WorkbenchError, match="HTTP 302"):
            download(mover.origin, 1000, 5)
    assert len(mover.seen) == 12


def test_a_large_or_slow_reply_is_refused(server):
    server.answer(200, b"x" * 1_000_001)
    with pytest.raises(WorkbenchError, match="limit of 1 MB"):
        download(server.origin, 1_000_000, 5)
    server.delay = 5
    with pytest.raises(WorkbenchError, match=r"within 0\.1 s"):
        download(server.origin, 1_000_000, 0.1)


@pytest.mark.parametrize("address", ["file:///{}", "ftp://{}", "http://bob:hunter2@{}", "{}", "http:///{}"])
def test_only_a_plain_address_is_fetched(server, address):
    with pytest.raises(WorkbenchError, match="not a plain http") as raised:
        download(address.format(server.origin.removeprefix("http://")), 1000, 5)
    assert "hunter2" not in str(raised.value)
    assert not server.seen


@pytest.mark.parametrize(("name", "value"), [("http_proxy", "gopher://{}"), ("SSL_CERT_FILE", "no-such-file.pem")])
def test_a_broken_setting_in_the_environment_is_a_plain_error(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value.format(server.origin.removeprefix("http://")))
    with pytest.raises(WorkbenchError, match="cannot be reached"):
        download(server.origin, 1000, 5)
