"""From a config to stored scores."""
