/** Remembers where a run in memory has asked for approval. Nobody gave it, so no real call may follow from it. */
import type { Run } from '../engine/index.js';
import { undoId } from '../protocol/logs.js';
import type { GateReason, Request } from '../protocol.js';
import { lineOf } from './addresses.js';
import type { Calling } from './world.js';

export class Gates {
  private readonly asked = new Map<string, GateReason[]>();

  note({ kind, step_id: id, gates = [{ reason: 'plan' }] }: Request, { undoing }: Run): void {
    if (kind !== 'approval' || id === null) return;
    this.asked.set(
      undoing ? undoId(id) : id,
      gates.map(({ reason }) => reason),
    );
  }

  /** Who has set those on the call, or on a step around it. */
  on({ stepId, isUndo }: Calling): GateReason[] {
    return [...new Set((isUndo ? [undoId(stepId)] : lineOf(stepId)).flatMap((id) => this.asked.get(id) ?? []))];
  }
}
