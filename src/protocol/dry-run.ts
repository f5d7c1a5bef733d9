import type { JsonObject } from './json.js';
import type { GateReason } from './quorums.js';
import type { RunStatus } from './report.js';

export interface DryRun {
  /** Each that would be made and was not: the writes, and whatever is gated. */
  calls: { step_id: string; tool: string; args: JsonObject; gated: boolean; undo?: true }[];
  /** By step, or for an undo by `STEP/@undo`: who has set the gates on it, or on a step around it. */
  gates: Record<string, GateReason[]>;
  /** The steps that read an output which nobody knows, or wait for a person, an event or a change. */
  unknown: string[];
  /** The reads that failed after a write that was not made, and may have needed it. They are among the unknown. */
  failed_reads: { step_id: string; message: string }[];
  /** How many calls were really made, those of models and code too. */
  reads: number;
  usage: { tokens: number; cost_usd: number };
  /** Set if it did not get to the plan's end. */
  stopped: { status: RunStatus; step_id: string | null; message: string } | null;
}
