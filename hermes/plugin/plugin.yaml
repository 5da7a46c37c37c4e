# Generated from the tools' declarations by `SATCHEL_UPDATE=1 go test ./internal/host/...`; do not edit.
name: satchel
version: 0.1.0
description: Image tools, download forecasts and exact @-references. Starts the local satchel program, whose forecasts ask package registries for sizes.
license: MIT
kind: standalone
provides_hooks:
  - pre_llm_call
provides_tools:
  - image_info
  - image_resize
  - image_crop
  - image_rotate
  - image_convert
  - image_optimize
  - data_forecast
  - b64_decode
  - chmod_explain
  - jwt_decode
