# What each built-in method is, as the report says it. docs/methods.md has the details.
autoencoder: a network whose first layers learn to rebuild all rows, and then to classify
blend: a set of cheap classifiers, weighted by how they do on labels that they did not see
blend_supervised: blend without the unlabelled rows
catboost: boosted trees, with CatBoost's defaults
catboost_self_training: CatBoost, refitted on its own confident predictions
contrastive_mixup: a network trained on mixed rows with a contrastive loss and propagated labels
fixmatch: a network that learns its confident predictions from more heavily perturbed rows
ft_transformer: a transformer with a token for each feature
ict: a network whose prediction between two rows must lie between its predictions for them
label_spreading: labels spread along a graph of nearest neighbours
learned_augment: the thesis's network, which learns its own augmentation
lightgbm: boosted trees, with LightGBM's defaults
lightgbm_self_training: LightGBM, refitted on its own confident predictions
logistic_regression: a linear classifier
manifold_mixup: a network trained on mixtures of hidden layers' outputs
mean_teacher: a network that must agree on noisy rows with an average of its past weights
mixmatch: a network trained on mixtures of labelled rows and rows with guessed labels
mlp: a plain network with two hidden layers
random_forest: scikit-learn's random forest
random_forest_self_training: a random forest, refitted on its own confident predictions
realmlp: a network with defaults that its authors tuned on many tables
scarf: a network pretrained to recognise rows whose cells were swapped
slae: SSLAE's network, trained on the labelled rows alone
slae_matched: SSLAE's network and number of steps, without learning from the unlabelled rows
sslae: the paper's semi-supervised autoencoder, which classifies and rebuilds rows at once
subtab: a network pretrained to rebuild rows from subsets of their columns
tab_transformer: a transformer over the nominal features
tabicl: a pretrained transformer that takes the labelled rows as its context
tabicl_self_training: TabICL, given its own confident predictions as further labels
tabm: an ensemble of networks that share most of their weights
tabnet: a network that chooses features in several steps
tabnet_self: TabNet, pretrained to rebuild hidden cells
vat: a network that must keep its prediction under the worst small perturbation
vime_self: a network on an encoder that was pretrained to restore swapped cells
vime_semi: vime_self, which must also agree with itself on corrupted rows
xgboost: boosted trees, with XGBoost's defaults
xgboost_self_training: XGBoost, refitted on its own confident predictions
