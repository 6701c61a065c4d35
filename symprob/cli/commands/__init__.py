"""One module for each command, with `parser()` and `run(options)`. They import little until they run."""
