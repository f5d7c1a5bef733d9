# Try it again with --input order=B2, which takes the other branch.
goal: Ship an order by the carrier that suits its value
inputs: { order: A1 }
order: graph
steps:
  - id: order
    tool: shop.get_order
    args: { order: '${{ inputs.order }}' }

  - id: courier
    when: steps.order.output.total >= 10000
    tool: shop.ship
    args: { order: '${{ inputs.order }}', by: courier }
  - id: post
    when: steps.order.output.total < 10000
    tool: shop.ship
    args: { order: '${{ inputs.order }}', by: post }

  # The carrier has not heard of this parcel, and the run does not mind.
  - id: earlier_parcel
    tool: shop.track
    args: { parcel: 'sample-${{ inputs.order }}' }
    optional: true

  # One of the two branches is always skipped, so the join takes either.
  - id: tell
    needs: [courier, post]
    run_if: any
    tool: shop.note
    args: { text: 'Sent as ${{ coalesce(steps.courier.output, steps.post.output).parcel }}' }
output: ${{ steps.tell.output }}
