# This run fails, since C3 has no address. The charge is refunded, and then the items are released.
goal: Sell an order, or leave no trace
inputs: { order: C3 }
rollback: true
steps:
  - id: order
    tool: shop.get_order
    args: { order: '${{ inputs.order }}' }
  # The tool registers its own undo.
  - id: reserve
    tool: shop.reserve
    args: { items: '${{ steps.order.output.items }}' }
  - id: charge
    tool: shop.charge
    args: { cents: '${{ steps.order.output.total }}' }
    undo:
      tool: shop.refund
      args: { charge: '${{ output.charge }}' }
  - id: ship
    tool: shop.ship
    args: { order: '${{ inputs.order }}' }
output: ${{ steps.ship.output.parcel }}
