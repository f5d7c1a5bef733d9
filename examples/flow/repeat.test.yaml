plan: repeat.yaml
tests:
  - name: each page is asked for with the cursor of the one before
    mocks:
      pages:
        - output: { orders: [A1, B2], next: B2 }
        - output: { orders: [C3], next: null }
    expect:
      output: [[A1, B2], [C3]]
      calls:
        - { tool: shop.list_orders, args: { after: null } }
        - { tool: shop.list_orders, args: { after: B2 } }
