import type { Activities } from './contract.js';
import { attemptCall } from './call.js';
import { beating } from './heartbeat.js';
import { preparePlan } from './prepare.js';
import type { Site } from './site.js';
import { checkDecision } from './decision.js';
import { sendNotice } from './notify.js';

export function createActivities(site: Site): Activities {
  return {
    preparePlan: (input) => Promise.resolve(preparePlan(site, input)),
    callTool: (input) => beating(() => attemptCall(site, input)),
    checkDecision: (check) => beating(() => checkDecision(site, check)),
    notify: (notice) => beating(() => sendNotice(site, notice)),
    archive: (archive) => Promise.resolve(archive),
  };
}
