# Generated from the tools' declarations by `SATCHEL_UPDATE=1 go test ./internal/host/...`; do not edit.
name: satchel
version: 0.1.0
description: Image tools and exact @-references. Starts the local satchel program; uses no network.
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
  - b64_decode
  - chmod_explain
  - jwt_decode
