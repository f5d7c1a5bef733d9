import type { Transport } from '@modelcontextprotocol/client';
import type { McpValues } from '../../config/mcp.js';

/** A transport that can say what became of the other side. */
export interface Link extends Transport {
  /** Why the link ended, if it knows better than the request that failed. */
  readonly ending?: string;
  /** The end of what the server wrote to stderr. */
  readonly log?: string;
}

/** The link vouches that the server did not take a message. */
export class NotDelivered extends Error {}

/** The JSON-RPC code under which a link reports that an answer will never come. */
export const answerLostCode = -32_099;

export function fillIn(values: McpValues): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, given]) => {
      if (typeof given === 'string') return [name, given];
      const value = process.env[given.env];
      if (typeof value === 'string' && value !== '') return [name, value];
      throw new Error(`the variable ${given.env} is not set in the worker's environment`);
    }),
  );
}
