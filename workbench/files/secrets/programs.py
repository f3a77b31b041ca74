"""Where programs take a secret under an option whose name does not say so."""

__all__ = [
    "ATTACHED_ONLY",
    "OPTIONS",
    "POSITIONS",
    "READS_A_SECRET",
    "REMOTE_SHELLS",
    "SETTERS",
    "TAKES_IT_LAST",
    "UNKNOWN",
]

# A subcommand that means the same in many programs, such as `login`, is listed like a program.
_PROGRAMS_BY_OPTIONS = {
    "-p": (
        "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell rabbitmqadmin "
        "twine unlock-keychain create-keychain"
    ),
    "-P": "sqlcmd bcp osql isql tsql zip unzip ipmitool mosquitto_pub mosquitto_sub",
    "-w": "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami add-generic-password add-internet-password",
    "-a": "http https xh",
    "-a auth AUTH": "redis-cli valkey-cli keydb-cli",
    "-b": "curl",
    "-k -K": "openssl nuget",
    "-c -A -X": "snmpget snmpwalk snmpset",
    "-N -P": "ssh-keygen",
    "-b --body --value --from-literal --secret-string": "secret secrets secretsmanager put-parameter",
    "password": "mysqladmin",
    "login": "vault cargo",
}
OPTIONS = {
    program: frozenset(options.split()) for options, names in _PROGRAMS_BY_OPTIONS.items() for program in names.split()
}
ATTACHED_ONLY = frozenset(
    {"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlbinlog", "mysqlsh"}
    | {"mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "7zz", "rar", "unrar"}
)
"""These take `-pSECRET`. After a `-p` that stands alone comes something else."""
UNKNOWN = frozenset({"-p", "-P", "-a", "-w", "-k"})
"""These may take one, in an `args` list that does not name its program."""
POSITIONS = {"add_user": 2, "change_password": 2, "convertto-securestring": 1}
"""The secret stands this many words further on."""
TAKES_IT_LAST = frozenset({"htpasswd", "mosquitto_passwd"})
"""With `-b`, the last word is the password."""
SETTERS = frozenset({"set", "setx", "setenv", "config", "configure", "ENV"})
"""A name and its value follow, as two words."""
READS_A_SECRET = frozenset({"login", "secret", "secrets", "passwd", "chpasswd", "-S", "--passphrase-fd"})
"""What is piped into a command with one of these words is secret."""
REMOTE_SHELLS = frozenset({"ssh", "scp", "sftp", "rsync"})
"""The options that follow are their own, and no longer those of `sshpass`."""
