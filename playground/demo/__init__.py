"""A scripted provider. It reads and writes the three formats without `wire`, so it checks that client independently."""
