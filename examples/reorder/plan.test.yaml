plan: plan.yaml
tests:
  - name: what is running out is ordered in whole packs
    real: [filesystem.read_table, supplier.quote]
    mocks: { save: { output: { path: out/order.csv } } }
    decisions: { save: approve }
    expect:
      status: completed
      check: '[row.Quantity for row in steps.save.args.rows] == [6, 1, 1000]'

  - name: an order that is rejected is not written
    real: [filesystem.read_table]
    mocks: { supplier.quote: { output: { quantity: 10 } } }
    decisions: { save: { decision: reject, reason: Not this month } }
    expect:
      status: rejected
      calls: [filesystem.read_table, supplier.quote, supplier.quote, supplier.quote]
