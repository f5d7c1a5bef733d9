id: checkout
goal: Report on the history, the dependencies and the guides of this checkout

inputs:
  report: examples/checkout/out/report.md

order: graph
steps:
  # These three need nothing, so they run at once.
  - id: manifest
    tool: filesystem.read_file
    args: { path: package.json }
  - id: docs
    tool: filesystem.list_directory
    args: { path: docs/guides }
  - id: history
    tool: git.log
    args: { limit: 5 }
    optional: true # A downloaded copy is no git repository.

  # A step waits for the steps that it reads.
  - id: pages
    for_each: "[entry.name for entry in steps.docs.output.entries if entry.name.endswith('.md')]"
    tool: filesystem.read_file
    args: { path: 'docs/guides/${{ item }}' }

  - id: save
    tool: filesystem.write_file
    approval: Write the report to ${{ inputs.report }}?
    args:
      path: ${{ inputs.report }}
      content: |
        # Checkout report

        ## Latest commits

        ${{ '\n'.join('- ' + commit.sha[:7] + ' ' + commit.message.split('\n')[0] for commit in steps.history.output.commits) if steps.history.output else 'There is no git history.' }}

        ## Dependencies

        ${{ '\n'.join('- ' + name + ' ' + version for name, version in from_json(steps.manifest.output.content).dependencies.items()) }}

        ## Guides

        ${{ '\n'.join('- ' + page.path + ': ' + str(len(page.content.split())) + ' words' for page in steps.pages.output) }}

output:
  report: ${{ steps.save.output.path }}
  pages: ${{ len(steps.pages.output) }}
  words: ${{ sum(len(page.content.split()) for page in steps.pages.output) }}
