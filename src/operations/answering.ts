/** The operation that gives one answer to many approvals. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { describeSteering, steeringIn } from '../protocol/guarded.js';
import { fitsPattern, isJsonObject, type Receipt, type Request } from '../protocol.js';
import { reason, runId } from './fields.js';
import { runOperation } from './operation.js';

/** Accepted if some approval matched, and the run took the answer to each. */
export interface Answered extends Receipt {
  /** The ids of the requests that took it, oldest first. */
  answered: string[];
  refused: { request_id: string; reason: string | null }[];
}

/** Only a pattern with `@` sees a request's number, or `*1` would match every first request. */
function nameOf({ id, step_id }: Request, pattern: string): string {
  return pattern.includes('@') ? id : (step_id ?? id.replace(/@\d+$/, ''));
}

/** Those of the ids that name no open approval. */
function unanswerable(ids: Set<string>, open: Request[]): Answered['refused'] {
  const kinds = new Map(open.map(({ id, kind }) => [id, kind]));
  return [...ids].flatMap((request_id) => {
    const kind = kinds.get(request_id);
    if (kind === 'approval') return [];
    const reason = kind ? `This ${kind} request takes another answer.` : 'It is not open. It may have been answered.';
    return { request_id, reason };
  });
}

/** A pattern would let through whatever outside text has aimed a call at, unseen. */
function heldBack(approvals: Request[]): Answered['refused'] {
  return approvals.flatMap((request) => {
    const steering = steeringIn(request);
    if (!steering) return [];
    const reason = `The guard holds it, so approve it by its id. ${describeSteering(steering)}`;
    return { request_id: request.id, reason };
  });
}

export const decideAll = runOperation({
  does: 'answer approvals',
  roles: ['approver', 'operator'],
  input: z
    .strictObject({
      run_id: runId,
      pattern: z
        .string()
        .optional()
        .describe(
          "Of steps' ids, or with `@` of requests'. `*` stands for any run of characters. It approves nothing that the guard holds.",
        ),
      request_ids: z.array(z.string()).min(1).max(limits.instancesInRun).optional().describe('In place of `pattern`.'),
      decision: z.enum(['approve', 'modify', 'reject']).describe('The answer to each.'),
      args: z
        .unknown()
        .refine(isJsonObject, 'The arguments must be an object.')
        .meta({ type: 'object' })
        .optional()
        .describe("For `modify`: merged over each call's arguments."),
      prompt: z.string().optional().describe("For `modify`: replaces each model step's prompt."),
      reason,
    })
    .refine(
      ({ pattern, request_ids }) => (pattern === undefined) !== (request_ids === undefined),
      'Give either `pattern` or `request_ids`.',
    ),
  async body({ run_id, pattern, request_ids = [], ...answer }, { actor, runs }): Promise<Answered> {
    const named = new Set(request_ids);
    const matching = (await runs.reader(run_id).requests()).filter((each) =>
      pattern === undefined ? named.has(each.id) : fitsPattern(pattern, nameOf(each, pattern)),
    );
    const approvals = matching.filter(({ kind }) => kind === 'approval');
    if (pattern !== undefined && approvals.length === 0) {
      const [other] = matching;
      const instead = other ? ` The ${other.kind} request ${other.id} does, and takes another answer.` : '';
      const reason = `No open approval matches ${JSON.stringify(pattern)}.${instead}`;
      return { accepted: false, reason, answered: [], refused: [] };
    }
    const isSweep = pattern !== undefined && answer.decision !== 'reject';
    const due = isSweep ? approvals.filter((each) => !steeringIn(each)) : approvals;
    const receipts = due.length > 0 ? await runs.decideEach(run_id, due, { ...answer, by: actor.name }) : [];
    const answered = receipts.filter(({ accepted }) => accepted).map(({ request_id }) => request_id);
    const refused = [
      ...receipts.filter(({ accepted }) => !accepted).map(({ request_id, reason }) => ({ request_id, reason })),
      ...(isSweep ? heldBack(approvals) : []),
      ...unanswerable(named, matching),
    ];
    const [first] = refused;
    const why =
      first &&
      `${refused.length} of ${answered.length + refused.length} took no answer, the first being ${first.request_id}. ${first.reason}`;
    return { accepted: !first, reason: why ?? null, answered, refused };
  },
});
