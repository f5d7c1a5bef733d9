goal: Reserve an order's items and ship them
inputs: { order: null, by: post }
steps:
  - id: order
    tool: shop.get_order
    args: { order: '${{ inputs.order }}' }
  - id: reserve
    tool: shop.reserve
    args: { items: '${{ steps.order.output.items }}' }
  - id: ship
    tool: shop.ship
    args: { order: '${{ inputs.order }}', by: '${{ inputs.by }}' }
output: ${{ steps.ship.output.parcel }}
