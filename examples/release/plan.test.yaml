plan: plan.yaml
tests:
  - name: one approval leads to an open pull request
    inputs: &inputs { repo: acme/parser, version: 1.1.0 }
    mocks:
      start: &clean { output: { branch: main, has_changes: false, files: [] } }
      branch: &branch { output: { branch: release/1.1.0 } }
      manifest: &manifest { output: { path: package.json, content: '{ "version": "1.0.0" }' } }
      bump: &bump { output: { path: package.json } }
      shell.execute_command: &ok { output: { stdout: '', stderr: '', return_code: 0 } }
      commit: &commit { output: { sha: 0a1b2c3 } }
      push: &push { output: { branch: release/1.1.0, remote: origin } }
      pull_request: &pull { output: { number: 7, url: 'https://github.com/acme/parser/pull/7' } }
      github.get_checks: { output: { status: success, checks: [] } }
    decisions: { push: approve }
    expect:
      output: https://github.com/acme/parser/pull/7
      check: from_json(steps.bump.args.content).version == '1.1.0'

  - name: failed checks close the pull request and take the branch back
    inputs: *inputs
    mocks:
      start: *clean
      branch: *branch
      manifest: *manifest
      bump: *bump
      shell.execute_command: *ok
      commit: *commit
      push: *push
      pull_request: *pull
      github.get_checks: { output: { status: failure, checks: [] } }
    decisions: { push: approve }
    expect:
      status: failed
      check: "[call.step_id for call in calls if call.get('undo')] == ['pull_request', 'push', 'commit', 'bump', 'branch']"

  - name: failed tests undo the edit and the branch, and nobody is asked
    inputs: *inputs
    mocks:
      start: *clean
      branch: *branch
      manifest: *manifest
      bump: *bump
      test: { error: 1 test failed }
    expect:
      status: failed
      check: "[call.step_id for call in calls if call.get('undo')] == ['bump', 'branch']"

  - name: uncommitted work stops the release before it begins
    inputs: *inputs
    mocks:
      start: { output: { branch: main, has_changes: true, files: [notes.txt] } }
    expect:
      status: failed
      steps: { start: failed, branch: skipped }
