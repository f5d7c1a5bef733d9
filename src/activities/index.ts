import type { Activities } from './contract.js';
import { attemptCall } from './call.js';
import { beating } from './heartbeat.js';
import { preparePlan } from './prepare.js';
import type { Site } from './site.js';
import { checkDecision } from './decision.js';
import { sendNotice } from './notify.js';
import { askJudge } from './judge.js';
import { loadRun } from './load-run.js';
import { askPlanner, listTools } from './planner.js';
import { checkRevision } from './revision.js';

export function createActivities(site: Site): Activities {
  return {
    preparePlan: (input) => Promise.resolve(preparePlan(site, input)),
    loadRun: (execution) => beating(() => loadRun(execution)),
    checkRevision: (answer, basis) => Promise.resolve(checkRevision(site, answer, basis)),
    askPlanner: (context, timeoutMs) => beating(() => askPlanner(site, context, timeoutMs)),
    listTools: () => Promise.resolve(listTools(site)),
    askJudge: (question) => beating(() => askJudge(site, question)),
    callTool: (input) => beating(() => attemptCall(site, input)),
    checkDecision: (check) => beating(() => checkDecision(site, check)),
    notify: (notice) => beating(() => sendNotice(site, notice)),
    archive: (archive) => Promise.resolve(archive),
  };
}
