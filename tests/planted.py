"""Dummy secrets in the places where people write them, and harmless values that look like them.

Each secret starts with HEAD and ends with TAIL, so a test also sees one that is hidden only in part.
"""

HEAD, TAIL = "Dummyq", "zPlanted"
S = f"{HEAD}7{TAIL}"
LONG = f"{HEAD}_abcdefgh-ijklmnop7{TAIL}"


def holding(signs):
    return f"{HEAD}{signs}{TAIL}"


LINES = [
    # Options that only their program explains.
    f"mysql -u root -p{S} shop",
    f"mysql -uroot -p'{holding(' ')}' -e 'select 1'",
    f"/usr/bin/mysqldump -h mysql -p{holding(',')} shop",
    f"docker exec -it db mariadb -p{S}",
    f'ssh db "mysql -p{S} shop"',
    f"bash -c 'cd /srv && mysql -p{S}'",
    f"echo $(mysql -N -p{S} shop)",
    f"sshpass -p {S} ssh -p 2222 dev@example.com",
    f"sshpass -p'{S}' scp a b:",
    f"docker login -u bob -p {S} registry.example.com",
    f"docker login -u bob \\\n  -p {S}",
    f"az login --service-principal -u app -p={S}",
    f"helm registry login r.example.com -u bob -p {S}",
    f"redis-cli -h cache -a {S} ping",
    f"redis-cli AUTH {S}",
    f"mongosh -u bob -p {S}",
    f"sqlcmd -S db -U sa -P {S}",
    f"ldapsearch -x -D cn=admin -w {S}",
    f"7z x -p{S} a.7z",
    f"unzip -P {S} a.zip",
    f"openssl enc -aes-256-cbc -k {S}",
    f"keytool -list -storepass {S}",
    f"htpasswd -bc users bob {S}",
    f"gh secret set DEPLOY --body {S}",
    f"vault login {S}",
    f"rabbitmqctl add_user bob {S}",
    f"ConvertTo-SecureString '{S}' -AsPlainText",
    # Logins.
    f"lftp -u bob,{S} ftp.example.com",
    f'curl -u "bob:{S}" https://example.com',
    f"curl -u 'bob:{holding(' ')}' https://example.com",
    f"curl -sSu bob:{holding('/')} https://example.com",
    f"curl --user=bob@example.com:{holding('&')} https://example.com",
    f"curl -u {S}: https://example.com",
    f"curl -ubob:{S} https://example.com",
    f"smbclient //files/share -U bob%{S}",
    f"http -a bob:{S} example.com",
    # Headers.
    f"curl -H 'Authorization: ApiKey {S}' example.com",
    f'curl -H "Authorization: SSWS {S}" example.com',
    f"curl -H 'Proxy-Authorization: Basic {S}==' example.com",
    f'curl -H \'Authorization: Digest username="bob", response="{S}"\' example.com',
    f"curl -H 'Cookie: theme=dark; session={S}' example.com",
    f"curl -b 'theme=dark; session={S}' example.com",
    f"curl -H 'PRIVATE-TOKEN: {S}' example.com",
    # Addresses.
    *(f"psql postgres://app:{holding(sign)}@db/shop" for sign in "/,&@#?:"),
    f"redis-cli -u redis://:{holding('/')}@cache.example.com:6379/0",
    f"git clone https://{LONG}:x-oauth-basic@github.com/a/b",
    f"migrate app:{holding('/')}@tcp(db:3306)/shop",
    f"curl -x bob:{S}@proxy.example.com:8080 example.com",
    f"curl https://hooks.slack.com/services/T0000/B0000/{S}",
    f"curl https://discord.com/api/webhooks/123456789012345678/{LONG}",
    f"curl https://hooks.zapier.com/hooks/catch/123456/{S}/",
    f"curl https://maker.ifttt.com/trigger/done/with/key/{S}",
    f"curl https://api.telegram.org/bot123456789:{LONG}/sendMessage",
    f"notify 123456789:{LONG}",
    f"curl https://shop.azurewebsites.net/api/run?code={S}",
    f"curl https://example.com/?a=1&password={holding(',')}&b=2",
    # A name and its value.
    f"aws configure set aws_secret_access_key {holding('/')}",
    f"aws configure set profile.work.aws_session_token {S} --profile work",
    f"npm config set //registry.example.com/:_authToken {S}",
    f"git config --global github.token {S}",
    f"setx OPENAI_API_KEY {S}",
    *(f"PGPASSWORD={holding(sign)} psql" for sign in "/,&"),
    f"deploy --password {holding(',')} now",
    f"deploy --password={holding('&')} now",
    f'docker run -e "DB_PASSWORD={holding(" ")}" app',
    f"STRIPE_KEY_LIVE={S} make",
    f"run 'Server=db;Password={S};Timeout=5'",
    f"psql -c \"ALTER USER bob WITH PASSWORD '{S}'\"",
    # What is piped in.
    f"echo {S} | docker login -u bob --password-stdin",
    f"printf '%s' '{S}' | gh auth login --with-token",
    f"echo {S} | sudo -S make install",
]
COMMANDS = [
    ["curl", "-u", f"bob:{S}"],
    ["curl", "--user", f"bob:{holding(' ')}"],
    ["mysql", "-u", "root", f"-p{S}"],
    ["sshpass", "-p", S, "ssh", "db"],
    ["redis-cli", "-a", S],
    ["docker", "login", "-p", S],
    ["docker", "run", "-e", f"DB_PASSWORD={holding(' ;')}", "app"],
    ["npx", "mcp-remote", "--header", f"Authorization: ApiKey {S}"],
    ["aws", "configure", "set", "aws_session_token", S],
    ["server", f"--password={holding(' ')}"],
    ["sh", "-c", f"mysql -p{S}"],
]
HELPERS = [f"echo {S}", f"/bin/echo -n '{S}'", f"printf %s {S}", f'sh -c "echo {S}"', f"python -c \"print('{S}')\""]
VARIABLES = {
    "ANYTHING": S,
    "SIGNER": f"/{HEAD}+a/{TAIL}",
    "DB_PASSWORD": f"/srv/{S}",
    "HTTPS_PROXY": f"http://bob:{holding('/')}@proxy.example.com:8080",
    "ALL_PROXY": f"bob:{S}@proxy",
    "RPC_URL": f"https://eth.example.com/v2/{S}",
    "FEED_URL": f"https://example.com/feed?t={S}",
    "SENTRY": f"https://{S}@errors.example.com/2",
    "ALERT_WEBHOOK": f"https://example.com/{S.lower()}",
}

HARMLESS_LINES = [
    "mkdir -p build/out",
    "mysql -u root -p shop",
    "ssh -p 2222 dev@example.com",
    "sshpass -f pw.txt ssh -p 2222 dev@example.com",
    "docker run --name mongo -p 27017:27017 -u 1000:1000 mongo",
    "docker login registry.example.com && cargo build -p shop",
    "docker login --password-stdin registry.example.com",
    'docker login -u "$USER" -p "$REGISTRY_PASSWORD"',
    "claude -p summarise",
    "openssl req -new -key server.key",
    "curl -b cookies.txt https://example.com",
    "git push -u origin main",
    "psql --no-password shop",
    "curl --key ./certs/client.key https://example.com",
    "curl http://auth:8080/health",
    "curl https://example.com/oauth/token/revoke?page=2",
    "curl http://localhost:4873/@scope/package",
    "curl https://github.com/a/b/blob/main/hooks/useThing.ts",
    "git clone ssh://git@github.com:22/a/b.git",
    "npx mcp-server@1.2.3 /srv/data",
    "aws configure set region eu-west-1",
    "git config user.name dev",
    "echo done | tee build.log",
    "echo Please set API_KEY in your shell",
    "GOOGLE_APPLICATION_CREDENTIALS=/home/dev/sa.json gcloud info",
    "TOKEN=$(gh auth token) make",
    "gh auth token",
]
HARMLESS_COMMANDS = [
    ["docker", "run", "-p", "8080:80", "-w", "/work", "-e", "GITHUB_TOKEN", "app"],
    ["npx", "-y", "-p", "@scope/server", "start"],
    ["server", "-p", "8080", "-port", "9090"],
    ["python", "-u", "server.py"],
]
HARMLESS_VARIABLES = {
    "ROOT": "/srv/data",
    "NOTES": "/Users/dev/My Documents",
    "WORK": "C:\\Users\\dev\\work",
    "CACHE": "~/.cache/shop",
    "PATH": "/usr/local/bin:/usr/bin:${PATH}",
    "STORE": "data/shop.sqlite",
    "NODE_EXTRA_CA_CERTS": "/etc/ssl/certs/corp.pem",
    "GOOGLE_APPLICATION_CREDENTIALS": "/home/dev/sa.json",
    "HTTPS_PROXY": "http://proxy.example.com:8080",
    "HTTP_PROXY": "proxy:3128",
    "NO_PROXY": "localhost,127.0.0.1,.example.com",
    "ANTHROPIC_BASE_URL": "https://gateway.example.com/v1/anthropic",
    "DATABASE_URL": "postgres://app@localhost:5432/shop?sslmode=require",
    "MEMORY_URL": "${MEMORY_URL:-http://localhost:3111}",
    "MEMORY_SECRET": "${MEMORY_SECRET:-}",
    "AWS_PROFILE": "work-admin",
    "NODE_OPTIONS": "--max-old-space-size=4096",
}
