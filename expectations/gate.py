"""A gate: Great Expectations judges a stage's metrics, one row a document, by that stage's suite."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import great_expectations as gx
import pandas as pd
import pyarrow as pa
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from lemmend.errors import UsageError
from lemmend.expectations.suites import Suite
from lemmend.expectations.tally import FIRST_ROW

RESULT_FORMAT: Any = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}
# Great Expectations keeps its context in a global, and validations that overlap can judge each other's table.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Failure:
    check: str
    reason: str
    source_row: int | None


@dataclass
class Verdict:
    checks: list[dict[str, Any]] = field(default_factory=list)
    # The first check that each failing document failed.
    failures: dict[str, Failure] = field(default_factory=dict)
    # Failed checks that no document can be blamed for.
    objections: list[str] = field(default_factory=list)


def compile_suite(suite: Suite) -> list[Any]:
    """The suite's expectations as objects."""
    expectations = []
    for check in suite["expectations"]:
        try:
            expectations.append(ExpectationConfiguration(check["type"], dict(check["kwargs"])).to_domain_obj())
        except Exception as error:  # It raises errors of many unrelated types.
            problem = " ".join(str(error.__cause__ or error).split())
            raise UsageError(
                f"The check {check['meta']['name']} of the {suite['name']} gate is wrong: {problem}"
            ) from None
        expectations[-1].meta = check["meta"]
    return expectations


def judge(suite: Suite, metrics: pa.Table) -> Verdict:
    frame = metrics.to_pandas()
    verdict, results = Verdict(), _validate(suite, frame)
    for check in suite["expectations"]:
        name, kwargs = check["meta"]["name"], check["kwargs"]
        column, expected = kwargs.get("column"), _expected(check)
        # An expectation that repeats another is run once.
        result = results.get(name) or next(r for r in results.values() if _same(r.expectation_config, check))
        rows = [] if result.success else result.result.get("unexpected_index_list") or []
        observed = _observed(frame, column, result.result)
        for row in rows:
            first = frame[column + FIRST_ROW].iat[row] if f"{column}{FIRST_ROW}" in frame else 0
            found = f" ({column} is {_shown(frame[column].iat[row])}; expected {expected})" if column else ""
            failure = Failure(name, f"{check['meta']['reason'].rstrip('.')}{found}.", int(first) if first > 0 else None)
            verdict.failures.setdefault(frame["doc_id"].iat[row], failure)
        if column and column not in frame:
            known = ", ".join(name for name in frame if not name.endswith(FIRST_ROW))
            verdict.objections.append(f"The check {name} names {column}, but the gate's columns are {known}.")
        elif not result.success and not rows:
            problem = _error_of(result.exception_info) or f"it is {observed}; expected {expected}"
            verdict.objections.append(f"The check {name} failed for the corpus as a whole: {problem}.")
        verdict.checks.append(
            {
                "name": name,
                "description": check["description"],
                "expectation": check["type"],
                "column": column,
                "expected": expected,
                "observed": observed,
                "passed": bool(result.success),
                "failed": len(rows),
            }
        )
    return verdict


def _validate(suite: Suite, frame: pd.DataFrame) -> dict[str, Any]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        context = gx.get_context(project_config=config, mode="ephemeral")
        asset = context.data_sources.add_pandas("lemmend").add_dataframe_asset("metrics")
        batch = asset.add_batch_definition_whole_dataframe(suite["name"]).get_batch({"dataframe": frame})
        outcome = batch.validate(gx.ExpectationSuite(suite["name"], compile_suite(suite)), result_format=RESULT_FORMAT)
    return {result.expectation_config.meta["name"]: result for result in outcome.results if result.expectation_config}


def _same(config: Any, check: Mapping[str, Any]) -> bool:
    return config.type == check["type"] and all(config.kwargs.get(k) == v for k, v in check["kwargs"].items())


def _error_of(info: Mapping[str, Any] | None) -> str | None:
    entries = [info] if info and "exception_message" in info else (info or {}).values()
    return next((str(entry["exception_message"]) for entry in entries if entry["exception_message"]), None)


def _expected(check: Mapping[str, Any]) -> str:
    limits = {key: value for key, value in check["kwargs"].items() if key != "column" and value is not None}
    if check["type"].endswith("values_to_be_between") and limits and limits.keys() <= {"min_value", "max_value"}:
        if len(limits) == 2:
            return _span(limits["min_value"], limits["max_value"])
        return f"at least {limits['min_value']}" if "min_value" in limits else f"at most {limits['max_value']}"
    words = check["type"].removeprefix("expect_").removeprefix("column_").replace("_", " ")
    return ", ".join([words, *(f"{key} {_shown(value)}" for key, value in limits.items())])


def _observed(frame: pd.DataFrame, column: str | None, result: Mapping[str, Any]) -> str:
    if "observed_value" in result:
        return _shown(result["observed_value"])
    if column is None or column not in frame:
        return "not measured"
    values = frame[column].dropna()
    if values.empty:
        return "null"
    if pd.api.types.is_numeric_dtype(values):
        return _span(values.min(), values.max())
    return _shown(", ".join(sorted(map(str, values.unique()))[:20]))


def _span(lowest: Any, highest: Any) -> str:
    return _shown(lowest) if lowest == highest else f"{_shown(lowest)} to {_shown(highest)}"


def _shown(value: Any) -> str:
    text = f"{value:.10g}" if isinstance(value, float) else str(value)
    # Cut at a space, so that no half of an e-mail address slips past the mask.
    return text if len(text) <= 100 else text[:100].rpartition(" ")[0] + " …"
