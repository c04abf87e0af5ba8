"""What is kept on disk: whole writes, stored names, and a migration from each older format."""
