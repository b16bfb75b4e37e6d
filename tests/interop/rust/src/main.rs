//! Checks cqlpp-server with the Rust scylla driver. See ../../clients.sh for what it is given.

use std::error::Error;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use scylla::client::session_builder::SessionBuilder;
use scylla::{DeserializeValue, SerializeValue};

#[derive(Debug, PartialEq, SerializeValue, DeserializeValue)]
struct Address {
    street: String,
    number: i32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::args().nth(1).ok_or("give the server's URL")?;
    let node = url.trim_start_matches("cql://");
    let session = SessionBuilder::new().known_node(node).build().await?;

    let cluster = session.get_cluster_state();
    assert_eq!(cluster.get_nodes_info().len(), 3);
    let shop = cluster.get_keyspace("shop").ok_or("no keyspace")?;
    assert_eq!(shop.tables["orders"].partition_key, ["customer"]);
    assert_eq!(shop.user_defined_types["address"].field_types.len(), 2);

    let address = Address {
        street: "Main St".into(),
        number: 7,
    };
    let insert = "INSERT INTO shop.orders (customer, id, ship_to) VALUES (?, ?, ?)";
    let insert = session.prepare(insert).await?;
    for id in 0..25 {
        session
            .execute_unpaged(&insert, ("rust", id, &address))
            .await?;
    }

    let select = "SELECT id, ship_to FROM shop.orders WHERE customer = ?";
    let mut select = session.prepare(select).await?;
    select.set_page_size(10);
    select.set_tracing(true);
    let pager = session.execute_iter(select.clone(), ("rust",)).await?;
    let mut pages = pager.rows_stream::<(i32, Address)>()?;
    let rows: Vec<_> = (&mut pages).try_collect().await?;
    assert!(rows.iter().map(|row| row.0).eq(0..25));
    assert_eq!(rows[0].1, address);
    assert_eq!(pages.tracing_ids().len(), 3, "one trace for each page");
    let trace = session.get_tracing_info(&pages.tracing_ids()[0]).await?;
    assert!(!trace.events.is_empty());

    let mut nodes = cluster.get_nodes_info().iter();
    let third = nodes.find(|node| node.address.ip().to_string() == "127.0.0.3");
    let third = third.ok_or("no third node")?;
    assert!(third.is_connected());
    println!("stop 2");
    // This driver has no notice of it to wait for.
    let deadline = Instant::now() + Duration::from_secs(60);
    while third.is_connected() {
        assert!(
            Instant::now() < deadline,
            "the node still counts as connected"
        );
        tokio::task::yield_now().await;
    }
    let without_it = session.execute_unpaged(&select, ("rust",)).await?;
    assert_eq!(without_it.into_rows_result()?.rows_num(), 25);
    eprintln!("Rust driver: passed");
    Ok(())
}
