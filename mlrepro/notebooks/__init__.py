"""Executing the notebooks with papermill, into files that are the same from run to run."""

from mlrepro.notebooks.executing import NotebookFailed as NotebookFailed
from mlrepro.notebooks.executing import accept as accept
from mlrepro.notebooks.executing import claim_folder as claim_folder
from mlrepro.notebooks.executing import execute as execute
from mlrepro.notebooks.executing import execute_all as execute_all
from mlrepro.notebooks.executing import write_batch_table as write_batch_table
from mlrepro.notebooks.planning import Execution as Execution
from mlrepro.notebooks.planning import declared_parameters as declared_parameters
from mlrepro.notebooks.planning import plan as plan
from mlrepro.notebooks.planning import plan_batch as plan_batch
