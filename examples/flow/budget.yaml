# Leave the task unanswered, and the run fails as `budget_exceeded`.
goal: Ship an order if it is packed before the van leaves
budget: { duration: 2s }
steps:
  - id: pack
    task: Pack order A1
  - id: ship
    tool: shop.ship
    args: { order: A1 }
