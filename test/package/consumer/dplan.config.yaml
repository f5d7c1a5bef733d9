tools: [./tools.ts]
