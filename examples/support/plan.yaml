id: support
goal: Answer a customer's ticket, and refund their order if that is due

# The help desk knows these. Only the ticket's text is written by the customer.
inputs:
  - { name: ticket, type: string, default: T2 }
  - { name: customer, type: string, default: bob@example.com }
  - { name: order, type: string, default: A1 }

steps:
  - id: support
    agent:
      system: You answer tickets for a shop. Refund what arrived broken, and mail the customer.
      # What is named here may be written to unasked.
      prompt: Answer ticket ${{ inputs.ticket }} from ${{ inputs.customer }} about order ${{ inputs.order }}.
      tools: [desk.read_ticket, shop.refund, mail.send]
      max_turns: 8

output: ${{ steps.support.output }}
