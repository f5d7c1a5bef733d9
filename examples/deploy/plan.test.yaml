plan: plan.yaml
tests:
  - name: a healthy canary is rolled out
    inputs: { service: api, version: '1.2' }
    mocks:
      http.request: &platform { output: { status: 200, headers: {}, body: { version: '1.0' } } }
      rollout: &done { output: { stdout: '', stderr: '', return_code: 0 } }
    events: { canary: { healthy: true } }
    expect:
      status: completed
      output: { from: '1.0', to: '1.2' }

  - name: an unhealthy canary is removed
    inputs: { service: api, version: '1.1' }
    mocks: { http.request: *platform }
    events: { canary: { healthy: false, detail: 12% errors } }
    expect:
      status: failed
      calls:
        - { tool: http.request, args: { method: PUT } }
        - { tool: http.request, args: { method: DELETE } }
      check: "'12% errors' in error.message"

  - name: half an hour of silence counts as a no
    inputs: { service: api, version: '1.1' }
    mocks: { http.request: *platform }
    decisions: { verdict: expire }
    expect:
      status: failed
      steps: { verdict: failed, rollout: skipped }
      check: steps.canary.undo.status == 'completed'

  - name: a rollout that breaks off puts the old version back
    inputs: { service: web, version: 2.0-broken }
    mocks:
      http.request: *platform
      rollout: { error: Instance 2 did not start }
      rollout/@undo: *done
    events: { canary: { healthy: true } }
    expect:
      status: failed
      calls: [http.request, shell.execute_command, shell.execute_command, http.request]
      check: calls[2].args.argv[-1] == '1.0'
