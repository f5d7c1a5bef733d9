plan: plan.yaml
tests:
  - name: the three large refunds wait, and the others are paid
    real: [filesystem.read_table]
    mocks:
      refund: &paid { output: { status: 200, headers: {}, body: { id: re_1 } } }
    expect:
      status: awaiting_approval
      check:
        - len(requests) == 3
        - len([call for call in calls if call.tool == 'http.request']) == 17

  - name: once they are approved, the whole sheet is paid
    real: [filesystem.read_table]
    mocks:
      refund: *paid
      results: &written { output: { path: out/test.csv } }
    decisions: { refund: approve }
    expect:
      status: completed
      check: output.refunds == 20

  - name: a bad row holds up no other, and the results say why it failed
    mocks:
      sheet:
        output:
          columns: [order, cents]
          rows: [{ order: Z9, cents: 100 }, { order: A1, cents: 200 }, { order: A1, cents: 200 }]
      refund: *paid
      refund[0]: { error: There is no order Z9 }
      results: *written
    expect:
      status: failed
      check:
        - "[row.status for row in steps.results.args.rows] == ['failed', 'completed', 'completed']"
        - steps.results.args.rows[0].error == 'There is no order Z9'
