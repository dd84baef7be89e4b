"""Tests against real object stores and HDFS, and the code that starts those on loopback."""
