_target_: hydra_plugins.sslbench_sweeper.sweeper.StackSweeper
params: {}  # a preset's axes; the command line replaces them
grids: []  # for a preset of several grids, each one's own axes; the command line narrows them
