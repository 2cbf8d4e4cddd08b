"""Whether a marked region holds a cluster at all, or only what the detector finds in any tissue or noise."""

from calcmap.core.imaging.geometry import Spacing
from calcmap.core.marks.model import Cluster


def holds_a_cluster(cluster: Cluster, spacing: Spacing) -> bool:
    return sum(max(c.score, 0) for c in cluster.calcifications) > 2
