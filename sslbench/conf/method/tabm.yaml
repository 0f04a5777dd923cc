_target_: sslbench.methods.tabm.TabM
revision: 1
libraries: [rtdl_num_embeddings, sklearn, tabm, torch]
encoding: codes
uses_validation: true
gains_from_stacks: false  # its members already fill the matrix products

# The comments give the library's names.
n_members: 32  # k
blocks: 2  # n_blocks; one more without embeddings, as in TabM.make
width: 512  # d_block
dropout: 0.1
bins: 48  # n_bins of a numeric column's piecewise-linear embedding
embedding_width: 16  # d_embedding; 0 for no embeddings
learning_rate: 0.002
weight_decay: 0.0003
max_gradient_norm: 1.0
batch_size: 256
epochs: 500
patience: 16

search_space:
  blocks: {low: 1, high: 4}
  width: {low: 64, high: 1024}
  dropout: {low: 0.0, high: 0.5}
  bins: {low: 2, high: 128}
  embedding_width: {low: 8, high: 32}
  learning_rate: {low: 1.0e-4, high: 3.0e-3, log: true}
