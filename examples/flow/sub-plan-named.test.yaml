plan: sub-plan-named.yaml
tests:
  - name: only the urgent order goes by courier
    real: [shop.get_order]
    mocks:
      shop.reserve: { output: { reservation: r1 } }
      urgent/ship: { output: { parcel: courier-B2 } }
      ordinary/ship: { output: { parcel: post-A1 } }
    expect:
      output: [courier-B2, post-A1]
      check:
        - steps['urgent/ship'].args.by == 'courier'
        - steps['ordinary/ship'].args.by == 'post'
