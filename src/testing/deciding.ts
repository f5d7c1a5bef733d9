/** Words a decision as the event that a server would send. */
import { mayApprove } from '../catalog/quorums.js';
import type { Config } from '../config/index.js';
import type { Event } from '../engine/index.js';
import { nameHint, quote } from '../plan/wording.js';
import { accountName, type JsonObject, objectionToSender, type Person, quorumsIn, type Request } from '../protocol.js';
import { Halt } from './world.js';

/** One more of whoever the request's gates ask for. */
export function wantedBy(request: Request): Person {
  const groups = quorumsIn(request).flatMap(({ approvers }) => approvers ?? []);
  return { name: `approver ${(request.approved_by?.length ?? 0) + 1}`, groups };
}

/** Where the config lists all who can sign in, only they meet a gate that asks for people by name or by number. */
export function whoDecides(
  { users, server }: Config,
  request: Request,
  decision: string,
  by: string | undefined,
): Person {
  const isClosed = users.length > 0 && !server.oidc && quorumsIn(request).length > 0;
  if (by === undefined && !isClosed) return wantedBy(request);
  const name = by && accountName(by);
  const user = users.find((each) =>
    name ? each.name === name : mayApprove(each) && !objectionToSender(request, decision, each),
  );
  if (user) return { name: user.name, groups: user.groups };
  if (!name) throw new Halt(`Nobody who is left among the config's users may ${decision} ${request.id}.`);
  if (isClosed)
    throw new Halt(
      `The config has no user ${quote(name)}. ${
        nameHint(
          name,
          users.map((each) => each.name),
        ) ?? ''
      }`.trim(),
    );
  return { name, groups: [] };
}

export function decisionOn(request: Request, fields: JsonObject, token: string, person: Person): Event {
  const payload = { ...fields, request_id: request.id, token };
  return { type: 'signal', name: 'decide', payload, signer: { ...person, request: request.id } };
}
