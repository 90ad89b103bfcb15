"""Can a published table be true? `rules` has the bounds that its metrics must obey."""
