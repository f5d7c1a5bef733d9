# dplan run plan.yaml --input repo=OWNER/NAME --input version=1.2.0
id: release
goal: Open a pull request for a new version, and see its checks pass

inputs:
  repo: null
  version: null

# If a step fails or the push is rejected, the finished steps are undone, last first.
rollback: true

steps:
  - id: start
    description: Uncommitted work must not end up in the release
    tool: git.status
    expect: { properties: { has_changes: { const: false } } }

  - id: branch
    tool: git.create_branch
    args: { branch_name: 'release/${{ inputs.version }}' }

  - id: manifest
    tool: filesystem.read_file
    args: { path: package.json }

  - id: bump
    tool: filesystem.write_file
    args:
      path: package.json
      content: >-
        ${{ steps.manifest.output.content.replace(
          '"version": ' + to_json(from_json(steps.manifest.output.content).version),
          '"version": ' + to_json(inputs.version)) }}

  - id: test
    tool: shell.execute_command
    args: { argv: [npm, test] }

  - id: commit
    tool: git.commit
    args: { message: 'Release ${{ inputs.version }}', files: [package.json] }
    # A commit and a push have no undo of their own.
    undo:
      tool: shell.execute_command
      args: { argv: [git, reset, HEAD~1] }

  - id: push
    tool: git.push
    args: { branch: '${{ steps.branch.output.branch }}' }
    approval: The tests passed. Push ${{ steps.branch.output.branch }} and open a pull request?
    undo:
      tool: shell.execute_command
      args: { argv: [git, push, --delete, origin, '${{ output.branch }}'] }

  - id: pull_request
    tool: github.create_pr
    args:
      repo: ${{ inputs.repo }}
      title: Release ${{ inputs.version }}
      body: Sets the version to ${{ inputs.version }}.
      head: ${{ steps.branch.output.branch }}
      base: ${{ steps.start.output.branch }}

  - id: checks
    tool: github.get_checks
    args: { repo: '${{ inputs.repo }}', ref: '${{ steps.commit.output.sha }}' }
    until: { when: "output.status in ['success', 'failure']", every: 15s, timeout: 1h }

  - id: verdict
    tool: github.get_checks
    args: { repo: '${{ inputs.repo }}', ref: '${{ steps.commit.output.sha }}' }
    expect: { properties: { status: { const: success } } }

output: ${{ steps.pull_request.output.url }}
