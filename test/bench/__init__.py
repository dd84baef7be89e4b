"""The benchmark; `make bench BENCH=--help` lists its sections and filters."""
