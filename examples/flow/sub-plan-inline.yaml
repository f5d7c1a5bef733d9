goal: Take the payment for each order
inputs: { orders: [A1, B2] }
steps:
  - id: bill
    for_each: inputs.orders
    args: { order: '${{ item }}' }
    plan:
      inputs: { order: null }
      steps:
        - id: order
          tool: shop.get_order
          args: { order: '${{ inputs.order }}' }
        - id: charge
          tool: shop.charge
          args: { cents: '${{ steps.order.output.total }}' }
      output: ${{ steps.charge.output.cents }}
output: ${{ sum(steps.bill.output) }}
