workspace: ../..
tools: [./tools.ts]
