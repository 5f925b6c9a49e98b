"""The tasks. Each `@command` in a module here reads its flags, calls a package, and prints."""
