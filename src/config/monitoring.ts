/** The `log`, `metrics` and `telemetry` sections: what a worker tells its operators. */
import { isIPv4, isIPv6 } from 'node:net';
import { z } from 'zod';
import { baseUrl, markdown } from './fields.js';

export const logSchema = z.strictObject({
  level: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe('The least level that is logged.'),
});

/** Temporal's exporter resolves no names. */
function isSocketAddress(address: string): boolean {
  const [, v6 = '', v4 = '', port] = /^(?:\[(.+)\]|(.+)):(\d+)$/.exec(address) ?? [];
  return (isIPv6(v6) || isIPv4(v4)) && Number(port) >= 1 && Number(port) <= 0xffff;
}

export const metricsSchema = z.strictObject({
  address: z
    .string()
    .refine(isSocketAddress, 'must be an IP address and a port, such as 127.0.0.1:9464')
    .describe('An IP address and a port, such as `127.0.0.1:9464`. Each worker of a machine needs its own port.'),
});

export const telemetrySchema = z.strictObject({
  otlp: baseUrl('http://localhost:4318').describe(
    'The collector, such as `http://localhost:4318`, or the full URL that ends in `/v1/traces`. It is reached ' +
      'directly, whatever `HTTPS_PROXY` and `HTTP_PROXY` say.',
  ),
});

export type LogConfig = z.output<typeof logSchema>;
export type MetricsConfig = z.output<typeof metricsSchema>;
export type TelemetryConfig = z.output<typeof telemetrySchema>;

export const aboutLog = {
  description: "The worker's own log, on standard error: one JSON object a line, or a short line on a terminal.",
  details: markdown(
    'A line has `time`, `level` and `message`. One about an attempt adds `run_id`, `step_id`, `tool`, `attempt`,',
    '`duration_ms`, `outcome` and `error_type`, but no arguments, output or error message: `dplan status` has',
    "those. Temporal's own lines have `source` set to `sdk` or `core`. What a tool prints passes through unchanged,",
    'so use `ctx.log`, which masks secrets. Lines are held for up to 0.2 s to put them in order, so `kill -9` loses',
    'the last ones.',
    '',
    '- `debug`: `Attempt returned`, before the judge sees it. `Attempt not begun`, for a call put off at no cost,',
    'which is a `warn` if the store is the cause.',
    '- `info`: `Worker started`, `Worker draining` and `Worker stopped`, though not from `createWorker`.',
    "`Write reconciled`, with the tool's answer as `done`. A tool's `ctx.log`.",
    "- `warn`: `Attempt failed`. `Write in doubt`, which after a worker's death has `marker` in place of `step_id`.",
    '`Write still in doubt`, when `reconcile` could not tell. `Spans were dropped`, at most once in ten minutes.',
    "- `error`: `A tool left an error unhandled`, and `The tools' process …` when that ended or was stuck. The",
    'worker goes on.',
    '',
    'A process has one log level and one metrics address, those of its first worker. A service that has called',
    "Temporal's `Runtime.install` keeps its own.",
  ),
};

export const aboutMetrics = {
  description: "Has a worker serve the metrics of Temporal's SDK for Prometheus, at `/metrics`.",
  details: markdown(
    "The page has no authentication. The local stack's worker serves none. `temporal_activity_execution_latency`",
    'times tool calls in milliseconds, under the `activity_type` `callTool`, `callWrite`, `callBatch` or, for',
    'shared reads, `callStretch`. A failed step is a result to Temporal, so count failures from the log.',
  ),
};

export const aboutTelemetry = {
  description: 'Has every worker send OpenTelemetry traces over OTLP/HTTP.',
  details: markdown(
    'A run is one trace, across workers, restarts and resumes. No span holds a prompt, an argument, an output or an',
    "error's message, and secrets are masked in the rest. The root is `run PLAN`, and all other spans are its",
    'children:',
    '',
    '- `resume PLAN`: from a resume to the next ending. The root keeps the status of the first ending.',
    '- `TOOL`, `undo TOOL`, `reconcile TOOL`, `planner TOOL` and `notify TOOL`: one attempt of such a call.',
    '- `chat MODEL` and `execute_tool TOOL`: one attempt to ask a model, or of a call that an agent chose.',
    '- `settle`: finding out what became of a write whose worker gave no result.',
    '',
    'The root is sent when the run ends, so an open or terminated run has none. An attempt whose worker died has no',
    'span, and a refused plan no trace. The attributes are:',
    '',
    '- On every span, `dplan.run.id`.',
    '- On `run` and `resume`: `dplan.plan.id`, `dplan.status`, `dplan.run.tokens` and `dplan.run.cost_usd`.',
    '- On an attempt: `dplan.step.id`, `dplan.tool`, `dplan.attempt`, `dplan.role` (`step`, `undo`, `reconcile`,',
    '`judge`, `planner`, `notify` or `settle`), `dplan.outcome` (`returned`, `threw`, `unusable`, `refused`,',
    "`cut_off` or `not_begun`), and `dplan.done` for what `reconcile` answered. With `error.type`, the span's",
    'status is `ERROR`.',
    '- For what a model or a tool used: `gen_ai.usage.input_tokens`, `gen_ai.usage.output_tokens`, `dplan.cost_usd`',
    'and `dplan.model`.',
    "- For models and agents: `gen_ai.operation.name`, `gen_ai.agent.name` (the step's id), `gen_ai.tool.name`,",
    '`gen_ai.provider.name`, `gen_ai.request.model` and `server.address`. The model is the one that answered, or',
    'else the first asked. `openai-compatible` counts as `openai`.',
    '',
    'A span is sent about 0.2 s after it ends. A slow collector delays no run: a worker offers each batch for 5 s,',
    'holds up to 16,384 spans, and drops the rest with a warning. As it stops, it waits up to 2 s for the last',
    'ones.',
  ),
};
