"""Checks cqlpp-server's options, init files and commands: server_program.py PATH/TO/cqlpp-server"""

import ssl
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster, NoHostAvailable

PROGRAM = sys.argv.pop(1)
SHOP = Path(__file__).with_name("shop.cql").read_text(encoding="utf-8")


class Program(unittest.TestCase):
    def init(self, content: bytes) -> list[str]:
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "init.cql"
        file.write_bytes(content)
        return ["--init", str(file)]

    def run_with(self, *options: str, commands: str = "") -> subprocess.CompletedProcess:
        command = [PROGRAM, "--port", "0", "--commands", *options]
        return subprocess.run(command, input=commands, capture_output=True, text=True, timeout=60)

    def connect(self, *options: str, protocol: int = 5, **client):
        command = [PROGRAM, "--port", "0", "--commands", *options]
        server = self.enterContext(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        address = urlsplit(server.stdout.readline().split()[1])
        return self.enterContext(
            Cluster([address.hostname], address.port, protocol_version=protocol, **client)
        ).connect()

    def test_an_init_file_is_read_as_windows_saves_it(self) -> None:
        saved = SHOP.rstrip(";\n").replace("\n", "\r\n").encode("utf-8-sig")
        notes = self.connect(*self.init(saved)).execute("SELECT note FROM shop.orders")
        self.assertEqual([row.note for row in notes], ["ring; then wait", "café", None])

    def test_an_error_in_an_init_file_says_where(self) -> None:
        for content, message in (
            (b"-- one\r\n\r\n  USE absent;", "init.cql: line 3:2 Keyspace 'absent' does not exist"),
            (b"USE system;\nSELECT * FORM local;", "init.cql: line 2:9 expected 'FROM'"),
            (b"USE system\nUSE system", "init.cql: line 2:0 expected the end of the statement"),
            (b"-- one\r\r  USE absent;", "init.cql: line 3:2 Keyspace 'absent' does not exist"),
            (
                "/* é */\u00a0USE system".encode(),
                "line 1:7 expected a statement but found '\u00a0', ",
            ),
            ("USE system;\n-- café".encode("cp1252"), "line 2:0 this line is not UTF-8"),
            (SHOP.encode("utf-16"), "not UTF-8"),
        ):
            done = self.run_with(*self.init(content))
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(message, done.stderr)

    def test_datacenters_and_an_old_protocol(self) -> None:
        session = self.connect("--dc", "eu:2", "--dc", "us:1", "--max-protocol", "3", protocol=3)
        places = {host.address: host.datacenter for host in session.cluster.metadata.all_hosts()}
        self.assertEqual(places, {"127.0.0.1": "eu", "127.0.0.2": "eu", "127.0.0.3": "us"})
        for wrong in "eu", "eu:0", ":1", "eu:1001":
            self.assertIn("--dc takes NAME:N", self.run_with("--dc", wrong).stderr)

    def test_tls_and_a_login(self) -> None:
        both = Path(self.enterContext(tempfile.TemporaryDirectory())) / "node.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node"
        files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", both, "-out", both]
        subprocess.run([*make.split(), *files], check=True, capture_output=True)
        tls = ssl.create_default_context(cafile=both)
        tls.load_cert_chain(both)
        options = ["--tls-cert", both, "--tls-ca", both, "--user", "ada", "--password", "secret"]

        def connect(password: str, protocol: int):
            login = PlainTextAuthProvider("ada", password)
            return self.connect(*options, protocol=protocol, ssl_context=tls, auth_provider=login)

        for protocol in 4, 5:
            local = connect("secret", protocol).execute("SELECT key FROM system.local")
            self.assertEqual(local.one().key, "local")
        self.assertRaisesRegex(NoHostAvailable, "AuthenticationFailed", connect, "wrong", 5)

    def test_shards_and_tablets(self) -> None:
        commands = "reshard 0 2\nsplit-tablets system local\nrouting\n"
        answers = self.run_with("--shards", "4", "--tablets", commands=commands).stdout.splitlines()
        no_tablets = "error: the table system.local has no tablets"
        self.assertEqual(answers[1:], ["ok", no_tablets, *["routed=0 misrouted=0"] * 2])
        self.assertIn("--tablets requires --shards", self.run_with("--tablets").stderr)
        session = self.connect("--shards", "4", "--tablets", protocol=4)
        self.assertEqual(session.execute("SELECT key FROM system.local").one().key, "local")

    def test_each_command_is_answered(self) -> None:
        done = self.run_with(commands="join dc2\nstop 1\r\nleave 1\nstart 1\nexplode 0\n")
        answers = done.stdout.splitlines()[1:]
        self.assertEqual(answers[:4], ["ok", "ok", "ok", "error: node 1 has left the cluster"])
        self.assertIn("error: expected", answers[4])
        self.assertEqual(done.returncode, 0)


unittest.main()
