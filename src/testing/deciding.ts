/** Words a decision as the event that a server would send. */
import type { Config } from '../config/index.js';
import type { Event } from '../engine/index.js';
import { accountName, type JsonObject, type Person, quorumsIn, type Request } from '../protocol.js';

/** One more of whoever the request's gates ask for. */
function wantedBy(request: Request): Person {
  const groups = quorumsIn(request).flatMap(({ approvers }) => approvers ?? []);
  return { name: `approver ${(request.approved_by?.length ?? 0) + 1}`, groups };
}

export function personNamed({ users }: Config, given: string): Person {
  const name = accountName(given);
  return { name, groups: users.find((user) => user.name === name)?.groups ?? [] };
}

export function decisionOn(request: Request, fields: JsonObject, token: string, person = wantedBy(request)): Event {
  const payload = { ...fields, request_id: request.id, token };
  return { type: 'signal', name: 'decide', payload, signer: { ...person, request: request.id } };
}
