plan: sub-plan-inline.yaml
tests:
  - name: each order is charged its own total
    real: [shop.get_order]
    mocks:
      bill[0]/charge: { output: { cents: 1800 } }
      bill[1]/charge: { output: { cents: 42000 } }
    expect:
      output: 43800
      check: steps['bill[1]/charge'].args.cents == 42000
