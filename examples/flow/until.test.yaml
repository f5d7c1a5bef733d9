plan: until.yaml
tests:
  - name: the parcel is tracked until it arrives
    mocks:
      ship: { output: { parcel: post-A1 } }
      track:
        - output: { state: in_transit }
        - output: { state: delivered }
    expect:
      output: delivered
      calls: [shop.ship, shop.track, shop.track]

  - name: a parcel that never arrives fails the run after a minute
    mocks:
      ship: { output: { parcel: post-A1 } }
      track: { output: { state: in_transit } }
    expect:
      status: failed
      check: error.type == 'timeout'
