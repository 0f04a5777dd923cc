"""The datasets that are timed. Never profile on these: the figures must hold on a user's table."""

# From each sixth of the study by width, one dataset drawn at random.
DRAWN = ("mfeat_morphological", "xd6", "segment", "hypo", "waveform_40", "coil2000")
LONG, WIDE = "krkopt", "usps"
THREE = ("xd6", LONG, WIDE)  # small, long and wide
EVERY_OTHER = DRAWN[::2]  # for the slowest baselines
EIGHT = (*DRAWN, LONG, WIDE)
