"""Evidence that a problem accepts right designs and rejects wrong ones."""
