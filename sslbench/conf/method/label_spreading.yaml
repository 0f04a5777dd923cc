_target_: sslbench.methods.label_spreading.LabelSpreading
revision: 1
libraries: [sklearn]
uses_unlabeled: true
control: {uses_unlabeled: false}  # a graph of the labelled rows alone

n_neighbors: 7
alpha: 0.2
hops: 30
