"""Many jobs at once: expanding a multirun, queueing its jobs and working through them."""
