_target_: sslbench.methods.label_spreading.LabelSpreading
revision: 1
libraries: [sklearn]
uses_unlabeled: true
control: {uses_unlabeled: false}  # a graph of the labelled rows alone

n_neighbors: 7
alpha: 0.2
hops: 30

search_space:
  n_neighbors: {low: 3, high: 30}
  alpha: {low: 0.1, high: 0.9, step: 0.1}
