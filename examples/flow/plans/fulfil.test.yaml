plan: fulfil
tests:
  - name: what cannot be reserved is not shipped
    inputs: { order: A1 }
    real: [shop.get_order]
    mocks: { reserve: { error: { type: out_of_stock } } }
    expect:
      status: failed
      steps: { ship: skipped }

  - name: an order goes by post unless it says otherwise
    inputs: { order: A1 }
    real: [shop.get_order]
    mocks:
      reserve: { output: { reservation: r1 } }
      ship: { output: { parcel: post-A1 } }
    expect:
      output: post-A1
      calls: [shop.get_order, shop.reserve, { tool: shop.ship, args: { by: post } }]
