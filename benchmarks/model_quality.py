"""What int8 costs: 1-NN accuracy and cosine beside the float32 image tower, and how text templates retrieve.

python -m benchmarks.model_quality DATA/caltech --per-class 15 --vectors vectors
"""

import re

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.model_data import float32, int8, labelled, parser, vectors
from pibe_mcp.descriptors.siglip.files import prepare
from pibe_mcp.descriptors.siglip.towers import TextTower

TEMPLATES = ["{}", "a photo of {}", "this is a photo of {}"]


def nearest_neighbour_accuracy(points, labels):
    similarity = points @ points.T
    np.fill_diagonal(similarity, -np.inf)
    return np.mean(labels[similarity.argmax(axis=1)] == labels)


def mean_average_precision(points, labels, tower, template):
    """Of ranking all pictures by each class's name."""
    queries = {label: tower.embed(template.format(re.sub("[_-]", " ", label))) for label in set(labels)}
    return np.mean([average_precision_score(labels == label, points @ query) for label, query in queries.items()])


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--per-class", type=int, help="use only the first pictures of each class")
    options = arguments.parse_args()
    tower = TextTower(prepare())
    for folder in options.folders:
        paths, labels = labelled(folder, options.per_class)
        exact, small = (vectors(paths, kind, options.vectors) for kind in (float32, int8))
        cosines = np.sum(exact * small, axis=1)
        print(f"{folder.name}: {len(paths)} pictures")
        print(f"  1-NN, float32: {nearest_neighbour_accuracy(exact, labels):.4f}")
        print(f"  1-NN, int8: {nearest_neighbour_accuracy(small, labels):.4f}")
        print(f"  cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}, {np.sum(cosines < 0.98)} below 0.98")
        for template in TEMPLATES:
            precision = mean_average_precision(small, labels, tower, template)
            print(f"  mean average precision of {template!r}: {precision:.3f}")


if __name__ == "__main__":
    main()
