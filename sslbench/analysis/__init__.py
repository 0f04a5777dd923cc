"""From stored scores to tables, statistics, figures and the report."""
