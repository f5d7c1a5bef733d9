import { Context } from '@temporalio/activity';
import { toolsInBrief } from '../calls/planner-tools.js';
import { attemptBatch, attemptCall, reconcile } from './call.js';
import type { Activities } from './contract.js';
import { checkDecision } from './decision.js';
import { beating } from './heartbeat.js';
import { askJudge } from './judge.js';
import { claimResume, loadRun } from './load-run.js';
import { outliveHolder, tellLocks } from './locks.js';
import { withLogsStored } from './logs.js';
import { sendNotice } from './notify.js';
import { askPlanner } from './planner.js';
import { preparePlan } from './prepare.js';
import type { IdentifiedResources, Resources } from './resources.js';
import { checkRevision } from './revision.js';
import { checkSignatures, checkStart } from './signatures.js';
import { attemptStretch } from './stretch.js';
import { outliveThrottle } from './throttle.js';
import { attemptWrite, settleWrite } from './write.js';

export function createActivities(resources: Resources): Activities {
  const identified = async (): Promise<IdentifiedResources> => ({ ...resources, storeId: await resources.store.id() });
  return {
    preparePlan: (input, spelling = null, origin) =>
      beating(async () => {
        const signer = origin?.signature ? await checkStart(resources, [input, spelling], origin) : undefined;
        return preparePlan(await identified(), input, spelling, origin, signer);
      }),
    checkSignatures: (execution, signals) => beating(() => checkSignatures(resources, execution, signals)),
    loadRun: (execution) => beating(() => loadRun(resources, execution)),
    checkRevision: (...args) => beating(async () => checkRevision(await identified(), ...args)),
    askPlanner: (...args) => beating(() => withLogsStored(askPlanner(resources, ...args))),
    listTools: () => Promise.resolve(toolsInBrief(resources.catalog)),
    askJudge: (question) => beating(() => withLogsStored(askJudge(resources, question))),
    claimResume: (execution) => beating(() => claimResume(resources, execution)),
    callWrite: (call, marking) => beating(() => withLogsStored(attemptWrite(resources, call, marking))),
    async settleWrite(marking, wait) {
      const onEnd = resources.tracing?.beginSettling(Context.current(), marking.stepId);
      const result = await beating(() => settleWrite(resources, marking, wait));
      onEnd?.(result);
      return result;
    },
    reconcile: (call) => beating(() => withLogsStored(reconcile(resources, call))),
    callBatch: (input) => beating(() => withLogsStored(attemptBatch(resources, input))),
    callStretch: (job, stretch) => beating(() => withLogsStored(attemptStretch(resources, job, stretch))),
    callTool: (input) => beating(() => withLogsStored(attemptCall(resources, input))),
    checkDecision: (check) => beating(() => checkDecision(resources, check)),
    notify: (notice) => beating(() => sendNotice(resources, notice)),
    tellLocks: (from, requests) => beating(() => tellLocks(from, requests)),
    outliveHolder: (holder) => beating(() => outliveHolder(resources, holder)),
    outliveThrottle: (tool, queue) => beating(() => Promise.resolve(outliveThrottle(resources, tool, queue))),
    archiveState(state) {
      resources.tracing?.noteState(Context.current(), state);
      return Promise.resolve(state);
    },
    archive(archive) {
      resources.tracing?.endRun(Context.current(), archive);
      return Promise.resolve(archive);
    },
  };
}
