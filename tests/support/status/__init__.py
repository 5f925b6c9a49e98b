"""Running sovereigns, for the tests of `bp status`."""
