tools: [./tools.ts]
plans: ./plans
