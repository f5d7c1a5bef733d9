# The model is mocked, so these need no API key.
plan: plan.yaml
tests:
  - name: a draft that the judge sends back is written again
    real: [filesystem.*]
    mocks:
      questions: { output: { questions: ['Why?', 'What next?'] } }
      gather: [{ output: Memory runs out. }, { output: Paging takes three days. }]
      draft: [{ output: A first draft }, { output: '# Page the export' }]
      '@judge': [{ output: { action: retry, feedback: Name the sources } }, { output: accept }]
      write: { output: { path: report.md } }
    decisions: { write: approve }
    expect:
      status: completed
      check: "steps.write.args.content == '# Page the export'"

  - name: the run stops once its tokens are spent
    real: [filesystem.*]
    mocks:
      questions: { output: { questions: ['Why?'] } }
      gather: { output: Memory runs out., usage: { tokens: 120000 } }
    expect:
      status: failed
      steps: { draft: skipped }
      check: error.type == 'budget_exceeded'
