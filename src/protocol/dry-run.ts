import type { JsonObject } from './json.js';
import type { GateReason } from './quorums.js';
import type { RunStatus } from './report.js';

export interface DryRun {
  /** Each that would be made and was not: the writes, and whatever is gated. */
  calls: { step_id: string; tool: string; args: JsonObject; gated: boolean; undo?: true }[];
  /** By step: who has set the gates on it, or on a step around it. */
  gates: Record<string, GateReason[]>;
  /** The steps that read an output which nobody knows, or wait for a person, an event or a change. */
  unknown: string[];
  /** How many calls were really made, those of models and code too. */
  reads: number;
  usage: { tokens: number; cost_usd: number };
  /** Set if it did not get to the plan's end. */
  stopped: { status: RunStatus; step_id: string | null; message: string } | null;
}
