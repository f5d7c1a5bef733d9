plan: branches.yaml
tests:
  - name: a small order goes by post
    real: [shop.get_order, shop.track]
    mocks:
      post: { output: { parcel: post-A1 } }
      tell: { output: noted }
    expect:
      status: completed
      steps: { courier: skipped, earlier_parcel: failed }
      check: steps.tell.args.text == 'Sent as post-A1'

  - name: an order of 10,000 cents goes by courier
    inputs: { order: B2 }
    mocks:
      order: { output: { total: 10000 } }
      courier: { output: { parcel: courier-B2 } }
      earlier_parcel: { error: { type: not_found } }
      tell: { output: noted }
    expect:
      status: completed
      steps: { post: skipped }
      check: steps.tell.args.text == 'Sent as courier-B2'
