# `fulfil` is plans/fulfil.yaml, in the folder that the config names.
goal: Fulfil an urgent order, then an ordinary one
steps:
  - id: urgent
    plan: fulfil
    args: { order: B2, by: courier }
  - id: ordinary
    plan: fulfil
    args: { order: A1 }
output: ${{ [steps.urgent.output, steps.ordinary.output] }}
