"""Prefect alone: which task runs when, and where."""

import os

# Prefect and Great Expectations read these when they are imported. A user's own choice stands.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
os.environ.update({name: value for name, value in NO_TELEMETRY.items() if name not in os.environ})
