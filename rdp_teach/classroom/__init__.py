"""The `rdp-teach` command: hand out the lessons, and check that they can run."""
