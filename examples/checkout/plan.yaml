id: checkout
goal: Report on the size, the licences and the docs of this checkout

inputs:
  report: examples/checkout/out/report.md

order: graph
steps:
  # These four need nothing, so they run at once.
  - id: source
    tool: checkout.count_lines
    args: { folder: src }
  - id: tests
    tool: checkout.count_lines
    args: { folder: test }
  - id: licences
    tool: checkout.list_licences
  - id: links
    tool: checkout.check_links
    args: { folders: ['.', docs] }

  # A step waits for the steps that it reads.
  - id: render
    tool: report.render
    args:
      sizes: ${{ [steps.source.output, steps.tests.output] }}
      licences: ${{ steps.licences.output }}
      broken_links: ${{ steps.links.output.broken }}

  - id: save
    tool: report.save
    args:
      path: ${{ inputs.report }}
      text: ${{ steps.render.output }}
    approval: Write the report to ${{ inputs.report }}?

output:
  report: ${{ steps.save.output.path }}
  source_lines: ${{ steps.source.output.lines }}
  test_lines: ${{ steps.tests.output.lines }}
  dependencies: ${{ sum([entry.packages for entry in steps.licences.output]) }}
  broken_links: ${{ len(steps.links.output.broken) }}
