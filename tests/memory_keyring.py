"""A keyring that needs no service."""

from keyring.backend import KeyringBackend


class MemoryKeyring(KeyringBackend):
    """Holds its secrets in `items`. While `drops` is set, it accepts new ones and loses them."""

    priority = 1

    def __init__(self):
        super().__init__()
        self.items, self.drops = {}, False

    def get_password(self, service, username):
        return self.items.get((service, username))

    def set_password(self, service, username, password):
        if not self.drops:
            self.items[service, username] = password

    def delete_password(self, service, username):
        del self.items[service, username]
