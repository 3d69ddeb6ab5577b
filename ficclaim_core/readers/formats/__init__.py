"""One module a format. Each turns a file's bytes into a `Draft`, and is listed in `readers.registry`."""
