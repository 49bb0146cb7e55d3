"""The areas of the benchmark, their workloads, and the peers at their best settings."""
