import keyring
import pytest

from tests.memory_keyring import MemoryKeyring


class KeyringInMemory(MemoryKeyring):
    """Passes for the Secret Service. test_secret_service.py uses the real one."""

    __module__ = "keyring.backends.SecretService"
    priority = 0


@pytest.fixture
def secure(own_home):
    backend = KeyringInMemory()
    keyring.set_keyring(backend)
    return backend
