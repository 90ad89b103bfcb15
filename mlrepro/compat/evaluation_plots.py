"""The released name of `Evaluation.plot_scores`."""

from matplotlib.figure import Figure

from mlrepro.experiments.outcome import Evaluation


def plot_methods(found: Evaluation) -> Figure:
    return found.plot_scores()
