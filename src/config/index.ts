import path from 'node:path';
import { makeDiagnostic, readDocumentFile, zodDiagnostics } from '../plan/index.js';
import { changedNumbers, type Place, placeInFields, settleNumbers } from '../plan/numbers.js';
import type { Path } from '../plan/path.js';
import type { Diagnostic } from '../protocol.js';
import type { GithubConfig, HttpConfig, Secret } from './access.js';
import { ConfigError } from './error.js';
import { findConfigFile, findRootWithoutConfig, kindOf } from './find.js';
import type { McpServerConfig } from './mcp.js';
import { fallbackProblems, type ModelConfig, modelProblems } from './models.js';
import type { LogConfig, MetricsConfig, TelemetryConfig } from './monitoring.js';
import type { NotifyEntry } from './notify.js';
import type { JudgeConfig, PlannerConfig } from './planning.js';
import { type Policy, resolvePolicy } from './policy.js';
import { addressSchema, type ConfigInput, configSchema } from './schema.js';
import { accountProblems, type ServerConfig, type User, type UserGroup } from './server.js';
import { resolveStorage, type StorageConfig } from './storage.js';
import { isPassedOn, type Trigger } from './triggers.js';
import { variable } from './variable.js';

export { ConfigError, type ConfigInput, configSchema };

/** The config with its defaults filled in, the environment applied and every path absolute. */
export interface Config {
  /** The project's folder, which holds `.dplan/` and anchors relative paths. */
  root: string;
  file: string | null;
  workspace: string;
  tools: string[];
  /** The folder of named plans. */
  plans: string | null;
  mcp: McpServerConfig[];
  models: ModelConfig[];
  policy: Policy;
  planner: PlannerConfig | null;
  judge: JudgeConfig;
  secrets: Secret[];
  http: HttpConfig;
  github: GithubConfig;
  notify: NotifyEntry[];
  server: ServerConfig;
  users: User[];
  groups: UserGroup[];
  triggers: Trigger[];
  storage: StorageConfig;
  log: LogConfig;
  metrics: MetricsConfig | null;
  telemetry: TelemetryConfig | null;
  temporal: {
    address: string | null;
    namespace: string;
    taskQueue: string;
    heartbeatTimeoutMs: number;
    shareActivities: boolean;
    uiUrl?: string;
  };
}

/** Reads the config named by `file` or DPLAN_CONFIG, else the nearest from `cwd` upward. Having none is fine. */
export async function loadConfig(options: { cwd?: string; file?: string } = {}): Promise<Config> {
  const cwd = path.resolve(options.cwd ?? '.');
  const file = findConfigFile(cwd, options.file ?? variable('DPLAN_CONFIG'));
  if (file === undefined) return resolveConfig({}, findRootWithoutConfig(cwd));

  const document = await readDocumentFile(file);
  if (document.diagnostics.length > 0) throw new ConfigError(document.diagnostics, document.text);
  const { value, unsettled } = settleNumbers(document.value ?? {}, document.numbers, placeInConfig);
  // A config has no warnings, and nobody watches a trigger fire.
  const changed = changedNumbers(unsettled.filter((number) => isPassedOn(number.path)));
  const unclear = changed.map((warning): Diagnostic => ({ ...warning, severity: 'error' }));
  if (unclear.length > 0) throw new ConfigError(document.locate(unclear), document.text);
  const checked = checkConfig(value, path.dirname(file));
  if (Array.isArray(checked)) throw new ConfigError(document.locate(checked), document.text);
  return { ...checked, file };
}

/** What goes to an MCP server is made text, whichever way it is written. */
function placeInConfig(at: Path): Place {
  if (isPassedOn(at)) return 'either';
  return at[0] === 'mcp' && at.length > 3 ? 'text' : placeInFields(configSchema, at);
}

/** Checks a config given as a value. Its paths are relative to `root`. */
export function resolveConfig(input: ConfigInput, root: string): Config {
  const checked = checkConfig(input, path.resolve(root));
  if (Array.isArray(checked)) throw new ConfigError(checked);
  return checked;
}

/** What a library caller gave: a resolved config, the contents of a config file, or nothing. */
export async function toConfig(given: Config | ConfigInput | undefined, cwd: string = process.cwd()): Promise<Config> {
  if (given === undefined) return loadConfig({ cwd });
  return 'root' in given ? given : resolveConfig(given, cwd);
}

function checkConfig(input: unknown, root: string): Config | Diagnostic[] {
  const parsed = configSchema.safeParse(input);
  if (!parsed.success) return zodDiagnostics(parsed.error, input, configSchema);

  const { workspace, tools, plans, policy, planner, judge, notify, temporal } = parsed.data;
  const config: Config = {
    root,
    file: null,
    workspace: path.resolve(root, workspace),
    tools: tools.map((module) => path.resolve(root, module)),
    plans: plans === null ? null : path.resolve(root, plans),
    mcp: parsed.data.mcp,
    models: parsed.data.models,
    policy: resolvePolicy(policy),
    planner,
    judge,
    secrets: parsed.data.secrets,
    http: parsed.data.http,
    github: parsed.data.github,
    notify,
    server: parsed.data.server,
    users: parsed.data.users,
    groups: parsed.data.groups,
    triggers: parsed.data.triggers,
    storage: resolveStorage(parsed.data.storage, root),
    log: parsed.data.log,
    metrics: parsed.data.metrics,
    telemetry: parsed.data.telemetry,
    temporal: {
      address: addressVariable() ?? temporal.address,
      namespace: variable('TEMPORAL_NAMESPACE') ?? temporal.namespace,
      taskQueue: temporal.task_queue,
      heartbeatTimeoutMs: temporal.heartbeat_timeout,
      shareActivities: temporal.share_activities,
      ...(temporal.ui_url && { uiUrl: temporal.ui_url.replace(/\/+$/, '') }),
    },
  };
  const problems = [
    ...modelProblems('planner', planner?.model, config.models),
    ...modelProblems('judge', judge.model, config.models),
    ...fallbackProblems(config.models),
    ...accountProblems(config),
    ...folderProblems('workspace', config.workspace),
    ...folderProblems('plans', config.plans),
  ];
  return problems.length > 0 ? problems : config;
}

function folderProblems(field: string, folder: string | null): Diagnostic[] {
  if (folder === null || kindOf(folder) !== 'file') return [];
  return [makeDiagnostic('schema', [field], `The ${field} path ${folder} is a file.`, 'Name a folder.')];
}

function addressVariable(): string | undefined {
  const address = variable('TEMPORAL_ADDRESS');
  if (addressSchema.optional().safeParse(address).success) return address;
  const message = `TEMPORAL_ADDRESS is ${JSON.stringify(address)}, which is not an address.`;
  throw new ConfigError([makeDiagnostic('schema', [], message, 'Write it as host:port, such as localhost:7233.')]);
}
