# The reads of files are real, so these tests see this checkout's own package.json and docs.
plan: plan.yaml
tests:
  - name: the report is written without a git history
    real: [filesystem.*]
    mocks:
      history: { error: This is no git repository. }
      save: { output: { path: report.md } }
    decisions: { save: approve }
    expect:
      status: completed
      steps: { history: failed }
      check: "'There is no git history.' in steps.save.args.content"

  - name: nothing is written until someone approves
    real: [filesystem.*]
    mocks:
      history: { output: { commits: [{ sha: 0a1b2c3d4e, message: Start, author: Ann, date: '2030-01-01' }] } }
    expect:
      status: awaiting_approval
      check: "'- 0a1b2c3 Start' in requests[0].args.content"
