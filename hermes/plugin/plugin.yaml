# Generated from the tools' declarations by `SATCHEL_UPDATE=1 go test ./internal/host/...`; do not edit.
name: satchel
version: 0.1.0
description: Image tools, a mobile-data budget and exact @-references. Starts the local satchel program, whose forecasts ask package registries for sizes.
license: MIT
kind: standalone
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - post_tool_call
  - pre_approval_request
  - post_approval_response
  - transform_llm_output
provides_middleware:
  - tool_request
  - tool_execution
  - llm_execution
provides_tools:
  - image_info
  - image_resize
  - image_crop
  - image_rotate
  - image_convert
  - image_optimize
  - data_forecast
  - data_usage
  - b64_decode
  - chmod_explain
  - jwt_decode
config_schema:
  daily_budget_mb:
    type: float
    default: 500
    description: "Megabytes a day, or a size such as 1.5GB. 0 is off."
  monthly_budget_mb:
    type: float
    default: 0
    description: "Megabytes a month, or a size such as 20GB. 0 is off."
  ask_above_mb:
    type: float
    default: 50
    description: "A download of more megabytes than this needs a yes, even if it fits."
  mode:
    type: str
    default: ask
    description: "Whether to ask about a download that is over budget, to block it, or only to meter."
    choices: [ask, enforce, observe]
  lean_below_pct:
    type: float
    default: 25
    description: "With less than this percentage left, web results are trimmed and every unknown size needs a yes. 0 is off."
  billing_day:
    type: int
    default: 1
    description: "The day on which the monthly budget starts again; in a shorter month, its last."
  metered_only:
    type: bool
    default: false
    description: "Gate and charge nothing while the system says that the connection is not metered."
