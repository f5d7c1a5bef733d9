plan: budget.yaml
tests:
  - name: an order that is packed in time is shipped
    mocks: { ship: { output: { parcel: post-A1 } } }
    decisions: { pack: complete }
    expect: { status: completed, calls: [shop.ship] }

  - name: the van leaves without an order that nobody packs
    decisions: { pack: expire }
    expect:
      status: failed
      calls: []
      check: error.type == 'budget_exceeded'
