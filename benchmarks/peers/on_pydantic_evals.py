"""The workload on pydantic-evals: `python on_pydantic_evals.py DATASET REPORT`."""

import os
import sys
from importlib import import_module
from pathlib import Path

from pydantic_evals import Dataset
from pydantic_evals.reporting import EvaluationReportAdapter

run = import_module(os.environ["AGENT_MODULE"]).run
report = Dataset[str, str].from_file(sys.argv[1]).evaluate_sync(run, progress=False)
report.print()
Path(sys.argv[2]).write_bytes(EvaluationReportAdapter.dump_json(report))
sys.exit(bool(report.failures) or report.averages().assertions != 1)
