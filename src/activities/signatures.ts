/** Checks signatures. Histories keep only the verdicts, so a replay needs no key. */
import { Context } from '@temporalio/activity';
import { limits } from '../limits.js';
import type { Json, Origin, Person, Signature, SignedSignal, Signer } from '../protocol.js';
import { readKey } from '../signing/key.js';
import { callDigest, type Subject, verify } from '../signing/signatures.js';
import { claimKey, signedStartKey } from '../storage/run-keys.js';
import { messageOf } from '../thrown.js';
import type { Resources } from './resources.js';

/** Gives the signature if it fits, or else why not. */
async function checkerFor({ catalog }: Resources): Promise<(subject: Subject, given: Json) => Signature | string> {
  const misfit = 'Its signature does not fit. All servers and workers need the same key, in server.key_env.';
  try {
    const key = await readKey(catalog.config);
    return (subject, given) => verify(key, subject, given) ?? misfit;
  } catch (error) {
    return () => `The worker cannot check its signature. ${messageOf(error)}`;
  }
}

/** For each signal: who sent it, or why that is not proved. */
export async function checkSignatures(
  resources: Resources,
  execution: string,
  signals: SignedSignal[],
): Promise<(Signer | string)[]> {
  const check = await checkerFor(resources);
  const run = Context.current().info.workflowExecution?.workflowId ?? '';
  return signals.map(({ name: signal, message, signature, shown }) => {
    const found = check({ run, execution, signal, message }, signature);
    if (typeof found === 'string') return found;
    const { name, groups, request } = found;
    return { name, groups, ...(shown && request?.call === callDigest(shown) && { request: shown.id }) };
  });
}

/** Who started or resumed this execution, or why that is not proved. */
export async function checkStart(resources: Resources, args: [Json, Json], origin: Origin): Promise<Person | string> {
  const { namespace, taskQueue, workflowExecution } = Context.current().info;
  const check = await checkerFor(resources);
  const found = check({ run: workflowExecution?.workflowId ?? '', namespace, taskQueue, args }, origin.signature);
  if (typeof found === 'string') return found;
  const { name, groups, once } = found;
  if (!once || Math.abs(origin.startedAt - once.at) > limits.signing.startMs)
    return 'Its signature is stale. Check the clocks of the server and of Temporal.';
  const isFirst = await claimKey(resources.store, signedStartKey(once.nonce), origin.execution);
  return isFirst ? { name, groups } : 'Its signature has been used already.';
}
