import { executeChild, rootCause, workflowInfo } from '@temporalio/workflow';
import type { Event, JobCommand, PlanCommand } from '../engine/index.js';
import { limits } from '../limits/versioned.js';
import type { Planned } from '../plan/compiled.js';
import { cutToBytes } from '../protocol/cut-to-bytes.js';
import { type Environment, escalation, type JudgeQuestion, type JudgeReply, type Marking } from '../protocol.js';
import { activities, persistently } from './activities.js';
import { runBatch, runCall, runReconcile, runStretch } from './calls.js';
import { cutsChildIds } from './patches.js';
import { replan } from './replan.js';
import { awaitTurn } from './turns.js';

/** Does a job for the engine, and gives the event that answers it. Only a bug makes it reject. */
export async function perform(command: JobCommand, environment: Environment, leftAlive: Marking[]): Promise<Event> {
  const { job } = command;
  switch (command.type) {
    case 'call':
      return { type: 'called', job, result: await runCall(command, environment, leftAlive) };
    case 'batch':
      return { type: 'batched', job, results: await runBatch(command, environment) };
    case 'stretch':
      return { type: 'stretched', job, ...(await runStretch(command, environment)) };
    case 'turn':
      return { type: 'turned', job, turn: await awaitTurn(command) };
    case 'lock': {
      const { workflowId: run, firstExecutionRunId: chain, runId: execution } = workflowInfo();
      // No lock is let go over a write that is still being made.
      await Promise.all(
        leftAlive.splice(0).map((marking) => persistently('Wait for a write').settleWrite(marking, true)),
      );
      await persistently('Take or release locks').tellLocks({ run, chain, execution }, command.requests);
      return { type: 'told', job };
    }
    case 'reconcile':
      return { type: 'reconciled', job, found: await runReconcile(command.call, environment) };
    case 'check':
      return {
        type: 'checked',
        job,
        problem: await persistently('Check data against its schema').checkDecision(command.check),
      };
    case 'revise':
      return {
        type: 'revised',
        job,
        result: await persistently('Check a revision').checkRevision(command.plan, command.basis),
      };
    case 'judge':
      return { type: 'judged', job, reply: await judge(command.question, environment) };
    case 'plan':
      return { type: 'planned', job, planned: await plan(command) };
    case 'notify': {
      // A notice may be a write, so one that a crash cuts off is not sent again.
      const problems = await activities({
        summary: `Notify: ${command.notice.type}`,
        startToCloseTimeout: '2m',
        heartbeatTimeout: environment.heartbeatTimeoutMs,
        retry: { maximumAttempts: 1 },
      })
        .notify(command.notice)
        .catch(() => ['A notice may be lost: the worker stopped while sending it.']);
      return { type: 'notified', job, problems };
    }
  }
}

async function judge(question: JudgeQuestion, environment: Environment): Promise<JudgeReply> {
  try {
    return await activities({
      summary: `Judge ${question.step?.id ?? 'the goal'}`.slice(0, limits.summaryCharacters),
      startToCloseTimeout: '10m',
      heartbeatTimeout: environment.heartbeatTimeoutMs,
      retry: { maximumAttempts: 3 },
    }).askJudge(question);
  } catch (error) {
    const reasoning = `The judge gave no answer: ${rootCause(error) ?? 'no reason given'}`;
    return { judgment: escalation(reasoning, false) };
  }
}

function plannerId(job: number): string {
  const { workflowId, runId } = workflowInfo();
  const whole = `${workflowId}/replan-${job}-${runId.slice(-8)}`;
  if (cutToBytes(whole, limits.childIdBytes) === whole || !cutsChildIds()) return whole;
  // Runs may share the start of their ids, so all of the execution's id tells their children apart.
  const suffix = `/replan-${job}-${runId}`;
  return cutToBytes(workflowId, limits.childIdBytes - suffix.length) + suffix;
}

async function plan({ job, context, basis, planner }: PlanCommand): Promise<Planned> {
  const none = (reason: string | null): Planned => ({ gaveUp: { reason, diagnostics: [], tools: [] } });
  try {
    const planned = planner
      ? await executeChild(replan, {
          workflowId: plannerId(job),
          args: [{ context, basis, planner }],
          staticSummary: `Plan: ${context.reason}`,
          // An abort does not wait for a planner.
          cancellationType: 'TRY_CANCEL',
        })
      : none(null);
    // Whoever is asked next must know what there is to plan with.
    if ('gaveUp' in planned) planned.gaveUp.tools = await persistently('List the tools').listTools();
    return planned;
  } catch (error) {
    return none(rootCause(error) ?? 'Its workflow failed.');
  }
}
