export { validatePlan } from './catalog/validate-plan.js';
export { PlanClient, UnreachableError, UsageError } from './client.js';
export type {
  Answered,
  ConnectOptions,
  Deleted,
  InboxEntry,
  InboxOptions,
  ListOptions,
  LogOptions,
  Logs,
  Modification,
  PlanSource,
  PruneOptions,
  Resolution,
  ResumeOptions,
  ReviseOptions,
  Run,
  RunPage,
  RunSummary,
  StartOptions,
  WaitOptions,
  WatchOptions,
} from './client.js';
export {
  /** A checked [config](config.md), with its defaults, the environment applied and every path absolute. */
  type Config,
  ConfigError,
  /** What a [config file](config.md) holds. */
  type ConfigInput,
  /** The zod schema of a [config file](config.md). */
  configSchema,
  loadConfig,
  resolveConfig,
} from './config/index.js';
export { definePlan } from './library/define-plan.js';
export {
  loadPlan,
  /** A [plan](plan.md) in the native format. */
  type Plan,
  PlanError,
  /** The zod schema of a plan. It checks only the shape, where `validatePlan` also checks needs and expressions. */
  planSchema,
  /** One step of a [plan](plan.md). */
  type Step,
  /** The zod schema of a step. */
  stepSchema,
} from './plan/index.js';
export type {
  Decision,
  Diagnostic,
  Json,
  JsonObject,
  LockStatus,
  Progress,
  Receipt,
  Report,
  Request,
  RunEvent,
  RunStatus,
  StepReport,
} from './protocol.js';
export type { LogLine } from './protocol/logs.js';
export type { Trial } from './protocol/trial.js';
export { type DefinedTool, defineTool, type Spending, type Tool, type ToolContext, ToolError } from './tools/tool.js';
