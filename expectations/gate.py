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
from great_expectations.expectations.expectation import ColumnMapExpectation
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
    # The first critical check that each failing document failed.
    failures: dict[str, Failure] = field(default_factory=dict)
    # The first filter that each left-out document did not pass.
    filtered: dict[str, str] = field(default_factory=dict)
    warnings: list[dict[str, Any]] = field(default_factory=list)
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
    # With a null among them, pandas would make floats of whole numbers.
    for name, column in zip(metrics.column_names, metrics.columns, strict=True):
        if column.null_count and pa.types.is_integer(column.type):
            frame[name] = pd.array(column.to_pylist(), "Int64")
    verdict, results = Verdict(), _validate(suite, frame)
    # Filters come first, since a document that is left out neither fails nor warns.
    for check in sorted(suite["expectations"], key=lambda check: _severity(check) != "filter"):
        # An expectation that repeats another is run once.
        same = (result for result in results.values() if _same(result.expectation_config, check))
        _take_in(verdict, check, results.get(check["meta"]["name"]) or next(same), frame)
    order = [check["meta"]["name"] for check in suite["expectations"]]
    verdict.checks.sort(key=lambda check: order.index(check["name"]))
    return verdict


def _severity(check: Mapping[str, Any]) -> str:
    return str(check.get("severity", "critical"))


def _take_in(verdict: Verdict, check: Mapping[str, Any], result: Any, frame: pd.DataFrame) -> None:
    name, reason, severity = check["meta"]["name"], check["meta"]["reason"].rstrip("."), _severity(check)
    column, expected = check["kwargs"].get("column"), _expected(check)
    observed = _observed(frame, column, result.result)
    blamed = [] if result.success else result.result.get("unexpected_index_list") or []
    rows = {doc_id: row for row in blamed if (doc_id := frame["doc_id"].iat[row]) not in verdict.filtered}

    if column and column not in frame:
        known = ", ".join(name for name in frame.columns if not name.endswith(FIRST_ROW))
        verdict.objections.append(f"The check {name} names {column}, but the gate's columns are {known}.")
    elif problem := _error_of(result.exception_info):
        verdict.objections.append(f"The check {name} cannot be computed: {problem}.")
    elif result.success or severity == "info" or (blamed and not rows):
        pass
    elif severity == "warning":
        found = f"{_some(list(rows))} ({column}: expected {expected})" if rows else f"{observed}; expected {expected}"
        verdict.warnings.append({"check": name, "reason": f"{reason}: {found}.", "documents": len(rows)})
    elif not rows:
        verdict.objections.append(
            f"The check {name} failed for the corpus as a whole: it is {observed}; expected {expected}."
        )
    elif severity == "filter":
        verdict.filtered |= dict.fromkeys(rows, name)
    else:
        for doc_id, row in rows.items():
            first = frame[column + FIRST_ROW].iat[row] if f"{column}{FIRST_ROW}" in frame else 0
            found = f" ({column} is {_shown(frame[column].iat[row])}; expected {expected})" if column else ""
            verdict.failures.setdefault(doc_id, Failure(name, f"{reason}{found}.", int(first) if first > 0 else None))

    told = {"name": name, "description": check["description"], "expectation": check["type"], "severity": severity}
    passed = bool(result.success or (blamed and not rows))
    verdict.checks.append(
        told | {"column": column, "expected": expected, "observed": observed, "passed": passed, "failed": len(rows)}
    )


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
        expectations = compile_suite(suite)
        # Listing the failing rows doubles a check's cost, so a check on rows is first asked only whether it passes.
        on_rows = [one for one in expectations if isinstance(one, ColumnMapExpectation)]
        results = _results(batch, on_rows, "BOOLEAN_ONLY")
        passed = {name for name, result in results.items() if result.success}
        rest = [one for one in expectations if one.meta["name"] not in passed]
        return results | _results(batch, rest, RESULT_FORMAT)


def _results(batch: Any, expectations: list[Any], result_format: Any) -> dict[str, Any]:
    if not expectations:
        return {}
    outcome = batch.validate(gx.ExpectationSuite("gate", expectations), result_format=result_format)
    return {result.expectation_config.meta["name"]: result for result in outcome.results if result.expectation_config}


def _same(config: Any, check: Mapping[str, Any]) -> bool:
    return config.type == check["type"] and all(config.kwargs.get(k) == v for k, v in check["kwargs"].items())


def _error_of(info: Mapping[str, Any] | None) -> str | None:
    entries = [info] if info and "exception_message" in info else (info or {}).values()
    return next((str(entry["exception_message"]) for entry in entries if entry["exception_message"]), None)


def _expected(check: Mapping[str, Any]) -> str:
    limits = {key: value for key, value in check["kwargs"].items() if key != "column" and value is not None}
    if check["type"].endswith("_to_be_between") and limits and limits.keys() <= {"min_value", "max_value"}:
        if len(limits) == 2:
            return _span(limits["min_value"], limits["max_value"])
        return f"at least {limits['min_value']}" if "min_value" in limits else f"at most {limits['max_value']}"
    words = check["type"].removeprefix("expect_").removeprefix("column_").replace("_", " ")
    return ", ".join([words, *(f"{key} {_shown(value)}" for key, value in limits.items())])


def _observed(frame: pd.DataFrame, column: str | None, result: Mapping[str, Any]) -> str:
    if result.get("observed_value") is not None:
        return _shown(result["observed_value"])
    if column is None or column not in frame:
        return "not measured"
    values = frame[column].dropna()
    if values.empty:
        return "null"
    if pd.api.types.is_numeric_dtype(values) and "observed_value" not in result:
        return _span(values.min(), values.max())
    return _shown(sorted(values.unique())[:20])


def _span(lowest: Any, highest: Any) -> str:
    return _shown(lowest) if lowest == highest else f"{_shown(lowest)} to {_shown(highest)}"


def _some(doc_ids: list[str], most: int = 3) -> str:
    return ", ".join(doc_ids[:most]) + (f" and {len(doc_ids) - most:,} more" if len(doc_ids) > most else "")


def _shown(value: Any) -> str:
    if isinstance(value, Mapping):
        value = "; ".join(f"{key} {_shown(item)}" for key, item in value.items())
    elif isinstance(value, list | tuple | set):
        value = ", ".join(f"[{_shown(item)}]" if isinstance(item, list) else _shown(item) for item in value)
    text = f"{value:.10g}" if isinstance(value, float) else "null" if value is None or value is pd.NA else str(value)
    # Cut at a space, so that no half of an e-mail address slips past the mask.
    return text if len(text) <= 100 else text[:100].rpartition(" ")[0] + " …"
