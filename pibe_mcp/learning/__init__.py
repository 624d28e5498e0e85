"""What albums teach: where other images belong, and which members do not. No I/O."""
