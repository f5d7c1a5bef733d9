# A parcel takes a second here. For a real one, write `every: 1h` and `timeout: 7d`.
goal: Ship an order and wait for it to arrive
steps:
  - id: ship
    tool: shop.ship
    args: { order: A1 }
  - id: track
    tool: shop.track
    args: { parcel: '${{ steps.ship.output.parcel }}' }
    until: { when: output.state == 'delivered', every: 500ms, timeout: 1m }
output: ${{ steps.track.output.state }}
