id: sales-by-region
inputs: { orders: orders, catalog: 'http://127.0.0.1:8080', pages: 200, out: reports }
concurrency: 16
steps:
  - id: listing
    tool: filesystem.list_directory
    args: { path: '${{ inputs.orders }}' }
  - id: orders
    for_each: steps.listing.output.entries
    tool: filesystem.read_file
    args: { path: '${{ inputs.orders }}/${{ item.name }}' }
  - id: pages
    for_each: range(inputs.pages)
    tool: http.get
    args: { url: '${{ inputs.catalog }}/products?page=${{ item }}' }
  - id: reports
    args:
      orders: ${{ [from_json(file.content) for file in steps.orders.output] }}
      products: ${{ [product for page in steps.pages.output for product in page.body.products] }}
    code:
      language: javascript
      source: |
        const prices = new Map(products.map(({ sku, cents }) => [sku, cents]));
        const reports = {};
        for (const { id, region, sku, quantity } of orders) {
          const report = (reports[region] ??= { region, cents: 0, lines: [] });
          const cents = quantity * prices.get(sku);
          report.cents += cents;
          report.lines.push({ id, cents });
        }
        const result = Object.values(reports);
  - id: save
    for_each: steps.reports.output
    tool: filesystem.write_file
    args: { path: '${{ inputs.out }}/${{ item.region }}.json', content: '${{ to_json(item) }}' }
output: ${{ len(steps.save.output) }}
