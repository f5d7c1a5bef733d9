tools: [./tools.ts]
planner: { tool: mirrors.planner }
