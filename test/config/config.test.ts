import { writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { connectionOptions } from '../../src/config/connection.js';
import { ConfigError, loadConfig, resolveConfig } from '../../src/config/index.js';
import { project } from './project.js';

const load = (yaml: string) => loadConfig({ cwd: project({ 'dplan.config.yaml': yaml }) });

test('an unquoted number stays as written where the config takes text', async () => {
  const config = await load('temporal: {task_queue: 2024.10}\nmcp: {a: {command: a, args: [1.10], env: {PIN: 0123}}}');
  expect(config).toMatchObject({ temporal: { taskQueue: '2024.10' }, mcp: [{ args: ['1.10'], env: { PIN: '0123' } }] });
});

describe('finding the config', () => {
  test('with none, the defaults apply at the nearest folder that has runs', async () => {
    const root = project({ '.dplan/x': '', 'a/b/x': '' });
    expect(await loadConfig({ cwd: `${root}/a/b` })).toEqual({
      root,
      file: null,
      plans: null,
      workspace: root,
      tools: [],
      policy: {
        allow: ['*'],
        deny: [],
        approve: [],
        trust: [],
        throttle: [],
        targets: [],
        trustedOutput: [],
        ceilings: { concurrency: 256 },
      },
      planner: null,
      judge: { rules: [], minConfidence: 0.7 },
      notify: [],
      server: { keyEnv: null, listen: { host: '127.0.0.1', port: 8240 }, oidc: null, url: null },
      users: [],
      groups: [],
      triggers: [],
      log: { level: 'info' },
      metrics: null,
      telemetry: null,
      mcp: [],
      models: [],
      secrets: [],
      http: { allowHosts: [] },
      github: { tokenEnv: 'GITHUB_TOKEN', baseUrl: 'https://api.github.com' },
      storage: { dir: `${root}/.dplan/blobs` },
      temporal: {
        address: null,
        namespace: 'default',
        taskQueue: 'dplan',
        heartbeatTimeoutMs: 10_000,
        shareActivities: true,
      },
    });
  });

  test('is found upward, and its paths start at its folder', async () => {
    const root = project({
      'dplan.config.yaml': 'workspace: a\ntools: [./t.ts]\ntemporal: { heartbeat_timeout: 4s }',
      'a/x': '',
    });
    expect(await loadConfig({ cwd: `${root}/a` })).toMatchObject({
      root,
      file: `${root}/dplan.config.yaml`,
      workspace: `${root}/a`,
      tools: [`${root}/t.ts`],
      temporal: { heartbeatTimeoutMs: 4000 },
    });
  });

  test('DPLAN_CONFIG beats the search, and must name a file', async () => {
    const cwd = project({ 'dplan.config.yaml': '{}', 'other/c.json': '{"temporal": {"task_queue": "q"}}' });
    vi.stubEnv('DPLAN_CONFIG', 'other/c.json');
    expect(await loadConfig({ cwd })).toMatchObject({ root: `${cwd}/other`, temporal: { taskQueue: 'q' } });
    vi.stubEnv('DPLAN_CONFIG', 'gone.yaml');
    await expect(loadConfig({ cwd })).rejects.toThrow(/gone\.yaml.*no config file/);
  });

  test('two configs in one folder are refused', async () => {
    const cwd = project({ 'dplan.config.yaml': '{}', 'dplan.config.json': '{}' });
    await expect(loadConfig({ cwd })).rejects.toThrow(/only one config/);
  });

  test.each(['', '# nothing yet\n'])('a file holding %j gives the defaults', async (text) => {
    expect((await load(text)).tools).toEqual([]);
  });
});

test('a choice may be written in any letter case', async () => {
  const config = await load(`
judge: { rules: [{ when: success, action: ACCEPT }] }
models: { default: { provider: OpenAI, model: M } }
notify: [{ on: Failed, tool: ops.page }]`);
  expect(config).toMatchObject({
    judge: { rules: [{ action: 'accept' }] },
    models: [{ provider: 'openai', model: 'M' }],
    notify: [{ on: ['failed'] }],
  });
});

describe('a bad config', () => {
  test('reports every problem at its line', async () => {
    const error = await load('tool: []\nstorage: 3\ntemporal:\n  heartbeat_timeout: soon').catch((e) => e);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.diagnostics).toHaveLength(3);
    expect(error.diagnostics).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ line: 1, hint: expect.stringContaining('tools') }),
        expect.objectContaining({ line: 2, message: expect.stringContaining('must be an object') }),
        expect.objectContaining({ line: 4, path: 'temporal.heartbeat_timeout' }),
      ]),
    );
  });

  test.each([
    ['tools: [a', /syntax/],
    ['- a', /schema/],
    ['judge: { rules: [{ when: success, action: Acept }] }', /Did you mean "accept"/],
    ['temporal: { heartbeat_timeout: 5ms }', /at least/],
    ['temporal: { address: "http://localhost:7233" }', /host:port/],
    ['workspace: dplan.config.yaml', /is a file/],
  ])('%s', async (yaml, message) => {
    await expect(load(yaml)).rejects.toThrow(message);
  });
});

describe('reaching Temporal', () => {
  const profiles = {
    'temporalio/temporal.toml': '[profile.default]\naddress = "localhost:1"\nnamespace = "ns"\napi_key = "k"\n',
  };

  test('variables beat the file, unless they are empty', () => {
    const root = project();
    const input = { temporal: { address: 'localhost:1', namespace: 'file' } };
    vi.stubEnv('TEMPORAL_ADDRESS', 'localhost:2');
    vi.stubEnv('TEMPORAL_NAMESPACE', '');
    expect(connectionOptions(resolveConfig(input, root))).toEqual({ address: 'localhost:2', namespace: 'file' });
    vi.stubEnv('TEMPORAL_ADDRESS', 'not an address');
    expect(() => resolveConfig(input, root)).toThrow(/TEMPORAL_ADDRESS/);
  });

  test('an API key turns TLS on for a cluster, and is kept from the local stack', () => {
    const root = project();
    vi.stubEnv('TEMPORAL_API_KEY', 'k');
    vi.stubEnv('TEMPORAL_GRPC_META_TEAM', 'ops');
    expect(connectionOptions(resolveConfig({}, root))).toEqual({ address: null, namespace: 'default' });
    expect(connectionOptions(resolveConfig({ temporal: { address: 'localhost:1' } }, root))).toMatchObject({
      apiKey: 'k',
      tls: true,
      metadata: { team: 'ops' },
    });
  });

  test('a profile gives the address only if it was chosen', () => {
    const root = project(profiles);
    const config = resolveConfig({}, root);
    vi.stubEnv('TEMPORAL_CONFIG_FILE', '');
    expect(connectionOptions(config).address).toBeNull();
    vi.stubEnv('TEMPORAL_CONFIG_FILE', `${root}/temporalio/temporal.toml`);
    expect(connectionOptions(config)).toMatchObject({ address: 'localhost:1', namespace: 'ns', apiKey: 'k' });
    vi.stubEnv('TEMPORAL_PROFILE', 'gone');
    expect(() => connectionOptions(config)).toThrow(/'gone' not found/);

    writeFileSync(`${root}/temporalio/temporal.toml`, '');
    expect(() => connectionOptions(config)).toThrow(/'gone' not found/);
    vi.stubEnv('TEMPORAL_PROFILE', '');
    expect(connectionOptions(config).address).toBeNull();
  });
});
