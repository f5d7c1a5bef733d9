plan: plan.yaml
tests:
  - name: a page that fails once is fetched again
    inputs: { day: '2030-01-31' }
    mocks:
      pages:
        - &page { output: { status: 200, headers: {}, body: { orders: [{ id: A1 }], next: more } } }
        - &outage { error: { type: connection_error } }
        - { output: { status: 200, headers: {}, body: { orders: [{ id: A2 }], next: null } } }
      save: { output: { path: out/orders-2030-01-31.csv } }
    expect:
      output: { file: out/orders-2030-01-31.csv, pages: 2, orders: 2 }
      calls:
        - http.get
        - http.get
        - http.get
        - { tool: filesystem.write_table, args: { rows: [{ id: A1 }, { id: A2 }] } }

  - name: nothing is written if the fourth page keeps failing
    inputs: { day: '2030-01-31' }
    mocks:
      pages: *page
      pages[3]: *outage
    expect:
      status: failed
      steps: { save: skipped }
      check: steps['pages[3]'].attempts == 3
