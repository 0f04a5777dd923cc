_target_: sslbench.methods.blend.classifier.Blend
revision: 1
libraries: [sklearn]
uses_unlabeled: true
control: blend_supervised

members:
  [relevance, ranks, whitened, directions, discriminant, forest,
   gaussians, rank_gaussians, shaped_gaussians, neighbours]
unlabeled_rows: 1500  # a random sample, where there are more
