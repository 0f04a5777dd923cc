"""Our own method: several cheap classifiers, weighted by how they do on held-out labels."""
