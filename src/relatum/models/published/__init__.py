"""Two papers' systems: DeepNER+ARE (Fabregat et al. 2019) and a detector before a classifier (Mallart et al. 2022)."""

from relatum.models.published.building import fit, load

__all__ = ["fit", "load"]
