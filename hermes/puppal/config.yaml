# This file is yours once it is installed. An update changes only mcp_servers.puppal.

model:
  provider: openrouter
  default: anthropic/claude-sonnet-4
  context_length: 200000

agent:
  max_turns: 45
  tool_use_enforcement: true

# Subtasks run on the same model.
delegation:
  max_iterations: 30

compression:
  enabled: true
  threshold: 0.50
  target_ratio: 0.20

security:
  tirith_enabled: true

approvals:
  mode: smart

# For the owner's preferences. The pets' records are the service's.
memory:
  memory_enabled: true
  user_profile_enabled: true

# The morning voice arrives without a job's header and footer.
cron:
  wrap_response: false

# Seconds that the first turn waits for PupPal's tools, on a slow machine.
mcp_discovery_timeout: 30

# The values are in .env. Hermes gives a server no variable that is not named here.
mcp_servers:
  puppal:
    enabled: true
    command: ${PUPPAL_PROGRAM}
    args: [mcp]
    env:
      PUPPAL_URL: ${PUPPAL_URL}
      PUPPAL_TOKEN: ${PUPPAL_TOKEN}
