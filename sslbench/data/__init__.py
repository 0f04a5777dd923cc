"""Tables: where they come from, how they are split and how they are encoded."""
