plan: rollback.yaml
tests:
  - name: an order that cannot be shipped is refunded, and then released
    real: [shop.get_order]
    mocks:
      reserve: &reserved
        output: { reservation: r1 }
        undo: { tool: shop.release, args: { reservation: r1 } }
      charge: { output: { charge: c1 } }
      ship: { error: { type: no_address } }
      shop.refund: { output: { cents: 300 } }
      shop.release: { output: { released: true } }
    expect:
      status: failed
      calls:
        - shop.get_order
        - shop.reserve
        - shop.charge
        - shop.ship
        - { tool: shop.refund, args: { charge: c1 } }
        - shop.release

  - name: a charge that is cut off is not made again, and a person is asked
    real: [shop.get_order]
    mocks:
      reserve: *reserved
      charge: { crash: true }
    expect:
      status: needs_escalation
      calls: [shop.get_order, shop.reserve, shop.charge]
