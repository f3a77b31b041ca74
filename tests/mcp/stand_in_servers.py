"""Small MCP servers for tests. Run as a script, it is a stdio server built on the SDK."""

import json
import secrets
import socket
import sys
import threading
import time
from contextlib import contextmanager

# Starts in milliseconds, where the SDK takes over a second. `{before}` is run first.
_QUICK = """
import json, os, subprocess, sys, time
{before}
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "initialize":
        result = dict(protocolVersion="2025-06-18", capabilities=dict(tools=dict()), serverInfo=dict(name="q", version="1"))
    elif asked["method"] == "tools/list":
        page = asked.get("params", dict()).get("cursor")
        result = dict(tools=[dict(name=page or "first", inputSchema=dict(type="object"))], nextCursor=None if page else "second")
    else:
        continue
    print(json.dumps(dict(jsonrpc="2.0", id=asked["id"], result=result)), flush=True)
"""


def quick(box, name, before="", **entry):
    """The entry of a server whose two tools come on two pages."""
    script = box.write(f"~/servers/{name}.py", _QUICK.format(before=before))
    return {"command": sys.executable, "args": ["-S", str(script)], **entry}


def configure(box, file="~/.claude.json", **servers):
    box.write(file, json.dumps({"mcpServers": servers}))


def shop(**options):
    from mcp.server import MCPServer

    server = MCPServer("shop", log_level="CRITICAL", **options)

    @server.tool()
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    @server.tool()
    def stock(item: str) -> int:
        """How many of <an item> are in stock."""
        return len(item)

    return server


@contextmanager
def serving(make_app):
    """An ASGI app on a free loopback port. `make_app` is given the address."""
    import uvicorn

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(make_app(url), log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


class Issuer:
    """An authorization server that approves whoever asks."""

    def __init__(self):
        self.clients, self.codes, self.tokens = {}, {}, {}

    def app(self, url):
        from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions

        settings = AuthSettings(
            issuer_url=url,
            resource_server_url=f"{url}/mcp",
            validate_token_resource=False,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        return shop(auth_server_provider=self, auth=settings).streamable_http_app()

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        from mcp.server.auth.provider import AuthorizationCode, construct_redirect_uri

        code, kept = secrets.token_hex(), params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **kept
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, _client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, _authorization_code):
        from mcp.server.auth.provider import AccessToken
        from mcp.shared.auth import OAuthToken

        token = secrets.token_hex()
        self.tokens[token] = AccessToken(token=token, client_id=client.client_id, scopes=[])
        return OAuthToken(access_token=token, expires_in=3600)

    async def load_access_token(self, token):
        return self.tokens.get(token)

    async def load_refresh_token(self, _client, _refresh_token):
        return None

    async def revoke_token(self, token):
        del self.tokens[token.token]


def answering(answer):
    """A server that gives `answer(scope)` to every request."""

    async def app(scope, receive, send):
        if scope["type"] == "http":
            await answer(scope)(scope, receive, send)

    return serving(lambda _: app)


if __name__ == "__main__":
    shop().run()
