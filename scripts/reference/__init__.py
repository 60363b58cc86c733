"""Makes the expected values in crates/dimloss/tests/fixtures/, without calling dimloss."""
