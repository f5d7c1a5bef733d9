# Set ANTHROPIC_API_KEY, or name another provider here: see docs/guides/models.md.
models:
  default:
    provider: anthropic
    model: claude-sonnet-4-5
    price: { input: 3, output: 15 }
