name: puppal
version: 0.1.0
description: Pet care in chat. A photo is a check-in, and sharing is care.
author: The Satchel authors
license: MIT
hermes_requires: ">=0.19.0"

env_requires:
  - name: PUPPAL_URL
    description: Where PupPal's service runs. `puppal hermes install` sets it.
    default: http://127.0.0.1:8741
  - name: PUPPAL_TOKEN
    description: An API token of that service's. `puppal hermes install` sets it.
  - name: PUPPAL_PROGRAM
    description: The path of the puppal program. `puppal hermes install` sets it.
    default: puppal
  - name: OPENROUTER_API_KEY
    description: The key for the default model. Not needed once you choose another provider.
    required: false
  - name: OPENAI_API_KEY
    description: The key for a model at OpenAI or at a compatible endpoint.
    required: false
  - name: PUPPAL_WORKER_URL
    description: What the bridge probes for /worker/status, if not the service.
    required: false
  - name: WEIXIN_ENABLED
    description: If true, `puppal hermes install` sends alerts to WeChat unless --to names another platform.
    required: false
    default: "false"

distribution_owned:
  - distribution.yaml
  - SOUL.md
  - config.yaml
  - skills
  - scripts
