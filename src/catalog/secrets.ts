/** Which tool may have which secret. */
import type { Secret } from '../config/access.js';
import type { Config } from '../config/index.js';
import { matches } from '../protocol.js';

export function isListedFor(secret: Secret, tool: string): boolean {
  return secret.tools.some((glob) => matches(glob, tool));
}

/** What the checker may know of the secrets. It needs no values, so a plan can be checked anywhere. */
export function secretRules({ secrets }: Config): {
  names: string[];
  allows: (secret: string, tool: string) => boolean;
} {
  return {
    names: secrets.map(({ name }) => name),
    allows: (name, tool) => secrets.some((secret) => secret.name === name && isListedFor(secret, tool)),
  };
}
