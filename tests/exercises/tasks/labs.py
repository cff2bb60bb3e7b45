"""A right solution, in a learner's style, to each lab of docs/code.md, in their order there."""

ON_ARRAYS = """
import numpy as np

def H(y):
    shares = np.unique(y, return_counts=True)[1] / max(len(y), 1)
    return -(shares * np.log2(shares)).sum()

def after(y, low):
    return low.mean() * H(y[low]) + (~low).mean() * H(y[~low])
"""
ON_FRAMES = """
import numpy as np

def entropia(df, coluna):
    p = df[coluna].value_counts(normalize=True)
    return -(p * np.log2(p)).sum()

def ganho(df, classe, atributo):
    resto = sum(len(parte) / len(df) * entropia(parte, classe) for _, parte in df.groupby(atributo))
    return entropia(df, classe) - resto
"""

SOLUTIONS = [
    ON_ARRAYS
    + """
def compute_entropy(y):
    p = y.mean()
    return 0 if p in (0, 1) else -p * np.log2(p) - (1 - p) * np.log2(1 - p)

def compute_gain(X, y, node_indices, feature):
    return H(y[node_indices]) - after(y[node_indices], X[node_indices, feature] == 1)
""",
    """
def impurity(classes):
    return 1 - sum((classes.count(c) / len(classes)) ** 2 for c in set(classes))

def gini_gain(before, after):
    return impurity(before) - sum(len(part) * impurity(part) for part in after) / len(before)
""",
    ON_ARRAYS
    + """
class Tree:
    @staticmethod
    def entropy(y):
        return H(y)

    @staticmethod
    def gain(X, y, column, cut):
        return Tree.entropy(y) - after(y, X[:, column] < cut)
""",
    """
def mistakes(labels):
    return min((labels == 1).sum(), (labels == -1).sum())

def error_rate(labels):
    return mistakes(labels) / len(labels)

def best_feature(data, features, target):
    return min(features, key=lambda f: sum(mistakes(data[data[f] == v][target]) for v in (0, 1)))
""",
    ON_FRAMES,
    ON_FRAMES
    + """
def id3(df, attributes, target):
    if df[target].nunique() == 1 or not attributes:
        return df[target].mode()[0]
    best = max(attributes, key=lambda a: ganho(df, target, a))
    rest = [a for a in attributes if a != best]
    return {best: {value: id3(part, rest, target) for value, part in df.groupby(best)}}
""",
    """
import numpy as np

class Arvore:
    def __init__(self, max_depth):
        self.max_depth, self.corte = max_depth, None

    def fit(self, X, y):
        self.classe = np.bincount(y).argmax()
        cortes = [(j, t) for j in range(X.shape[1]) for t in np.unique(X[:, j])[1:]]
        if self.max_depth and cortes and len(set(y)) > 1:
            def impureza(corte):
                lados = [y[(X[:, corte[0]] < corte[1]) == lado] for lado in (True, False)]
                return sum(len(s) - (np.bincount(s) ** 2).sum() / len(s) for s in lados)
            j, t = self.corte = min(reversed(cortes), key=impureza)
            self.filhos = [Arvore(self.max_depth - 1), Arvore(self.max_depth - 1)]
            for lado, filho in enumerate(self.filhos):
                filho.fit(X[(X[:, j] < t) == lado], y[(X[:, j] < t) == lado])

    def prever(self, x):
        if not self.corte:
            return self.classe
        return self.filhos[int(x[self.corte[0]] < self.corte[1])].prever(x)

    def predict(self, X):
        return np.array([self.prever(x) for x in X])
""",
]
