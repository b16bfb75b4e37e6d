//! `routing SERVER`: checks that cqlpp-server expects each request where ScyllaDB's own driver sends it.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use scylla::client::session::Session;
use scylla::client::session_builder::SessionBuilder;
use scylla::statement::prepared::PreparedStatement;

type Outcome<T> = Result<T, Box<dyn Error>>;

const KEYS: i32 = 500;
const CLEAN_PASSES: u32 = 10;

/// It ends with its standard input.
struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Server {
    fn start(program: &str, options: &str) -> Outcome<Self> {
        let mut process = Command::new(program)
            .args(format!("--nodes 3 --port 0 --commands {options}").split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or("no output")?);
        Ok(Self { process, answers })
    }

    fn line(&mut self) -> Outcome<String> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(line.trim().into())
    }

    fn ask(&mut self, command: &str) -> Outcome<String> {
        writeln!(self.process.stdin.as_ref().ok_or("no input")?, "{command}")?;
        self.line()
    }

    fn misrouted(&mut self) -> Outcome<u64> {
        let line = self.ask("routing")?;
        Ok(line.split_once("misrouted=").ok_or("no count")?.1.parse()?)
    }
}

/// Runs the statements until several passes in a row have no misrouted request.
async fn settle(
    server: &mut Server,
    session: &Session,
    statements: &[PreparedStatement],
    after: &str,
) -> Outcome<()> {
    let (mut passes, mut clean) = (0, 0);
    let first = server.misrouted()?;
    let mut last = first;
    while clean < CLEAN_PASSES {
        passes += 1;
        assert!(passes < 100, "still misrouted after {after}");
        for key in 0..KEYS {
            for statement in statements {
                session.execute_unpaged(statement, (key,)).await?;
            }
        }
        let now = server.misrouted()?;
        clean = if now == last { clean + 1 } else { 0 };
        last = now;
        if clean == 0 {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
    let requests = CLEAN_PASSES as usize * KEYS as usize * statements.len();
    let early = last - first;
    eprintln!("  after {after}: {early} misrouted in the warm-up, then 0 of {requests}");
    Ok(())
}

async fn check(program: &str, options: &str) -> Outcome<()> {
    eprintln!("Rust driver on {options}:");
    let mut server = Server::start(program, options)?;
    let ready = server.line()?;
    let node = ready.trim_start_matches("ready cql://");
    let session = SessionBuilder::new().known_node(node).build().await?;
    for text in [
        "CREATE KEYSPACE ks WITH replication = \
         {'class': 'NetworkTopologyStrategy', 'replication_factor': 2}",
        "CREATE TABLE ks.t (k int PRIMARY KEY, v int)",
    ] {
        session.query_unpaged(text, ()).await?;
    }
    let mut statements = Vec::new();
    for text in [
        "INSERT INTO ks.t (k, v) VALUES (?, 1)",
        "SELECT v FROM ks.t WHERE k = ?",
        "UPDATE ks.t SET v = 2 WHERE k = ? IF v = 1",
    ] {
        let statement = session.prepare(text).await?;
        assert_eq!(statement.is_confirmed_lwt(), text.contains(" IF "));
        statements.push(statement);
    }
    settle(&mut server, &session, &statements, "connecting").await?;

    let mut changes = vec!["reshard 1 7"];
    if options.contains("--tablets") {
        changes.extend(["split-tablets ks t", "move-tablets ks t"]);
    }
    for change in changes {
        assert_eq!(server.ask(change)?, "ok");
        // A write that is in flight when the driver sees a node's end would fail.
        tokio::time::sleep(Duration::from_secs(1)).await;
        settle(&mut server, &session, &statements, change).await?;
    }
    drop(server.process.stdin.take());
    eprintln!("  {}", server.line()?);
    assert!(server.process.wait()?.success());
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let program = std::env::args().nth(1).ok_or("give the server's path")?;
    check(&program, "--shards 5").await?;
    check(&program, "--shards 5 --tablets").await
}
