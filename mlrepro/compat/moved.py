"""Every released path that has moved. New code should use the path on the right.

A module with several entries is made of all of them. "module:name" is one name.
"""


def _into(new: str, old: str, modules: str) -> dict[str, str]:
    return {f"{old}.{name}": f"{new}.{name}" for name in modules.split()}


MOVED = {
    **_into(
        "datasets.formats",
        "datasets",
        "arff cells delimited files grid libsvm matlab table workbook",
    ),
    **_into("models.parts", "models", "linear_svm matrices mlp neighbours parallel svm"),
    **_into("reproduction", "experiments", "store studies verify"),
    "experiments.protocols": "reproduction.protocols reproduction.inspections",
    **_into("reproduction", "report", "audit findings headline leaderboard published verdict_plot"),
    **{
        f"report.{name}": f"reproduction.{name} compat.{name}"
        for name in (
            "candidates",
            "cfdl_results",
            "comparison",
            "controls",
            "mlbtc_parameters",
            "results",
        )
    },
    "report.toys:draw_split": "compat.toys",
    **_into("experiments", "userdata", "evaluation html_report inputs outcome output prediction"),
    "userdata": "experiments.evaluation experiments.prediction experiments.outcome",
    "userdata.plots": "report.evaluation_plots compat.evaluation_plots",
    "userdata.splitting": "experiments.splits",
    "experiments.runner:run_study": "reproduction.running",
    "experiments.tuning:CFDL_METRICS": "reproduction.protocols",
    "report.text:METRIC_TITLES": "metrics",
}
