"""A random forest that draws whole groups of rows, so that its out-of-bag scores stay honest."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

N_TREES = 100


class Forest:
    """`labels` has every class, and `groups` numbers the rows' groups from 0 without gaps."""

    def __init__(
        self, points: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int
    ) -> None:
        points, rng = np.ascontiguousarray(points, np.float32), np.random.RandomState(seed)
        n_groups, shares = groups.max() + 1, np.bincount(labels) / len(labels)
        votes, self.trees = np.zeros((len(points), len(shares))), []
        for _ in range(N_TREES):
            draws = np.bincount(rng.randint(n_groups, size=n_groups), minlength=n_groups)[groups]
            tree = DecisionTreeClassifier(
                criterion="entropy",
                max_features="sqrt",
                min_samples_leaf=1 + len(shares) // 40,  # each node stores a number for each class
                random_state=rng,
            )
            self.trees.append(tree.fit(points, labels, draws, check_input=False).tree_)
            votes[draws == 0] += self.trees[-1].predict(points[draws == 0])
        votes += 1e-6 * shares  # for a row that every tree drew
        self.out_of_bag = votes / votes.sum(1, keepdims=True)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(rows, np.float32)
        return sum((tree.predict(rows) for tree in self.trees), np.zeros(1)) / N_TREES
