"""Networks, losses and training. The only user of torch for clustering."""
