"""One module for each command: `add_arguments` declares its flags, and `run` does its work."""
