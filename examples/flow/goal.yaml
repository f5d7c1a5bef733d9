# With --input 'orders=["A1", "C3"]' the step still completes, and the run fails as `goal_unmet`.
goal:
  description: Ship nearly all of the day's orders
  success_criteria:
    - description: At least nine in ten orders have left
      check: len([sent for sent in steps.ship.output if sent]) >= 0.9 * len(inputs.orders)
    - description: The parcels are well packed
inputs: { orders: [A1, B2] }
steps:
  - id: ship
    for_each: inputs.orders
    optional: true
    tool: shop.ship
    args: { order: '${{ item }}' }
