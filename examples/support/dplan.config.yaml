tools: [./tools.mjs]

models:
  # No real model: server.mjs plays a script. For a real one, set ANTHROPIC_API_KEY and write
  # default: { provider: anthropic, model: claude-sonnet-4-5 }
  default:
    { provider: openai-compatible, model: scripted-stand-in, base_url: 'http://127.0.0.1:8704/v1', stream: false }

policy:
  guard: true
