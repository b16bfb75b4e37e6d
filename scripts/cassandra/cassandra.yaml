# One test node; @ADDRESS@ is filled in per node. Only keys that both 4.1 and 5.0 know belong here.
cluster_name: cqlpp-tests
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: GossipingPropertyFileSnitch
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters:
      - seeds: "127.0.0.1:7000"
listen_address: "@ADDRESS@"
rpc_address: "@ADDRESS@"
num_tokens: 4
auto_bootstrap: false  # every node starts empty, so there is nothing to stream
block_for_peers_timeout_in_secs: -1  # on a restart the seed would wait for nodes that start after it

commitlog_sync: periodic
commitlog_sync_period: 10000ms
commitlog_total_space: 256MiB
auto_snapshot: false
native_transport_max_threads: 16

# The defaults are too tight for several JVMs on a small, busy machine.
read_request_timeout: 10000ms
write_request_timeout: 10000ms

materialized_views_enabled: true
user_defined_functions_enabled: true
user_function_timeout_policy: ignore  # the default stops the node when a function is slow
