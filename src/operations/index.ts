/** Every operation on runs, by name. Whatever these files export is one. Those on a catalog are not here. */
import * as answering from './answering.js';
import * as inbox from './inbox.js';
import type { RunOperation } from './operation.js';
import * as reading from './reading.js';
import * as starting from './starting.js';
import * as steering from './steering.js';
import * as trials from './trials.js';
import * as triggers from './triggers.js';
import * as upkeep from './upkeep.js';

export const operations = {
  ...answering,
  ...inbox,
  ...reading,
  ...starting,
  ...steering,
  ...trials,
  ...triggers,
  ...upkeep,
} satisfies Record<string, RunOperation>;
