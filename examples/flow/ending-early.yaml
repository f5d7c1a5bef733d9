# This run fails at `ship`. The timer is cancelled, `remind` is skipped, and `log` still runs.
goal: Ship an order, and log how it went
inputs: { order: C3 }
order: graph
steps:
  - id: ship
    tool: shop.ship
    args: { order: '${{ inputs.order }}' }
  - id: next_day
    wait: 1d
  - id: remind
    needs: [ship, next_day]
    tool: shop.note
    args: { text: 'Ask for a review of ${{ inputs.order }}' }
  - id: log
    run_if: always
    tool: shop.note
    args: { text: 'Shipping ${{ inputs.order }}: ${{ steps.ship.status }}' }
