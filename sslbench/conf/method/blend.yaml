_target_: sslbench.methods.blend.classifier.Blend
revision: 2
libraries: [sklearn]
uses_unlabeled: true
control: blend_supervised

members:
  [relevance, ranks, whitened, components, directions, discriminant, forest, additive,
   gaussians, rank_gaussians, additive_gaussians, shaped_gaussians, neighbours]
more_members: []  # such as {_target_: sklearn.naive_bayes.GaussianNB}
unlabeled_rows: 1500  # a random sample, where there are more
