plan: goal.yaml
tests:
  - name: the goal is met when every order leaves
    mocks: { ship: { output: { parcel: p1 } } }
    expect: { status: completed }

  - name: the step completes, but half of the orders are too few
    inputs: { orders: [A1, C3] }
    mocks:
      ship[0]: { output: { parcel: p1 } }
      ship[1]: { error: { type: no_address } }
    expect:
      status: failed
      steps: { ship: completed }
      check: error.type == 'goal_unmet'
