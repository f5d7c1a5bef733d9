plan: ending-early.yaml
tests:
  - name: a failure cancels the timer, and is still logged
    mocks:
      ship: { error: { type: no_address } }
      log: { output: noted }
    expect:
      status: failed
      steps: { next_day: cancelled, remind: skipped, log: completed }
      check: "steps.log.args.text == 'Shipping C3: failed'"

  - name: a day after shipping, a review is asked for
    inputs: { order: A1 }
    mocks:
      ship: { output: { parcel: post-A1 } }
      shop.note: { output: noted }
    expect:
      status: completed
      check: steps.remind.started_at.startswith('2030-01-02')
