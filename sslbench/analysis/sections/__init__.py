"""The parts of the report. Each turns the evidence into a section and its findings."""
