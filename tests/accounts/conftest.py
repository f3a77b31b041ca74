import keyring
import pytest
from keyring.backend import KeyringBackend


class KeyringInMemory(KeyringBackend):
    """Passes for the Secret Service. test_secret_service.py uses the real one."""

    __module__ = "keyring.backends.SecretService"
    priority = 0

    def __init__(self):
        super().__init__()
        self.kept, self.drops = {}, False

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        if not self.drops:
            self.kept[service, username] = password

    def delete_password(self, service, username):
        del self.kept[service, username]


@pytest.fixture
def secure(own_home):
    backend = KeyringInMemory()
    keyring.set_keyring(backend)
    return backend
