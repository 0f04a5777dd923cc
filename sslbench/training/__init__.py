"""The stack engine, which trains many small networks as one."""
