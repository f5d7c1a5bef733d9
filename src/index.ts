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
export { type Config, ConfigError, type ConfigInput, configSchema, loadConfig, resolveConfig } from './config/index.js';
export { definePlan } from './library/define-plan.js';
export { loadPlan, type Plan, PlanError, planSchema, type Step, stepSchema } from './plan/index.js';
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
