plan: for-each.yaml
tests:
  - name: one failure is tolerated
    mocks:
      ship[0]: { output: { parcel: post-A1 } }
      ship[1]: { error: { type: no_address } }
      ship[2]: { output: { parcel: post-B2 } }
    expect:
      status: completed
      output: { parcels: [post-A1, post-B2], left_over: [C3] }

  - name: a second failure fails the run
    mocks: { ship: { error: { type: no_address } } }
    inputs: { orders: [C3, D4] }
    expect: { status: failed }
