http:
  allow_hosts: ['127.0.0.1:8702']
policy:
  # Nobody is there at night to approve.
  trust:
    - { tool: filesystem.write_table, when: "args.path.startswith('out/orders-') and '..' not in args.path" }
notify:
  - on: [request, failed]
    tool: http.request
    args: { method: POST, url: 'http://127.0.0.1:8702/chat', body: { text: '${{ event.message }}' } }
