"""Methods, protocols and studies; running them, storing their rows and verifying those."""
