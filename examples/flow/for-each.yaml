# C3 has no address, which is the one failure that the step tolerates.
goal: Ship the day's orders
inputs: { orders: [A1, C3, B2] }
steps:
  - id: ship
    for_each: inputs.orders
    concurrency: 2
    tolerate: 1
    tool: shop.ship
    args: { order: '${{ item }}' }
output:
  parcels: ${{ [sent.parcel for sent in steps.ship.output if sent] }}
  left_over: ${{ [each.item for each in steps.ship.instances if each.status != 'completed'] }}
