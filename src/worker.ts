import { setMaxListeners } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { NativeConnection } from '@temporalio/worker';
import { runIdInLogs, withAttemptLog } from './activities/attempt-log.js';
import { createActivities } from './activities/index.js';
import { buildCatalog } from './catalog/index.js';
import { policyWarnings } from './catalog/policy-warnings.js';
import { triggerWarnings } from './catalog/trigger-warnings.js';
import { connectionOptions } from './config/connection.js';
import { type Config, type ConfigInput, toConfig } from './config/index.js';
import { limits } from './limits.js';
import { openStore } from './storage/index.js';
import { externalStorage } from './storage/payloads.js';
import type { Tracing } from './telemetry/index.js';
import { startToolProcess } from './tool-process/index.js';
import type { Tool } from './tools/tool.js';
import { connect, requireNamespace } from './worker/connect.js';
import { createFairness } from './worker/fairness.js';
import { ForgetfulWorker } from './worker/forgetful.js';
import { lifecycleOf } from './worker/lifecycle.js';
import { createLogger } from './worker/log.js';
import { installRuntime } from './worker/runtime.js';
import { alignSchedules } from './worker/schedules.js';
import { ensureSearchAttributes } from './worker/search-attributes.js';
import { createTurnWorkers } from './worker/turns.js';

/** What a worker can run. All the workers of a task queue must have the same tools. */
export interface WorkerOptions {
  /** What a config file holds. By default, the file found from the working directory. */
  config?: Config | ConfigInput;
  /**
   * Tools beside those of the config's modules. They run in this process, so one that exits ends the worker. One that
   * blocks for longer than `temporal.heartbeat_timeout` makes it look dead: every read in flight spends an attempt, and
   * writes may end in doubt.
   */
  tools?: readonly Tool[];
}

/** A worker in your own process. */
export interface PlanWorker {
  /** Works until `shutdown` is called and the calls in flight have finished. A second call joins the first. */
  run(): Promise<void>;
  /** Safe at any time. A worker that has not run yet closes its connections, and `run` then only waits for that. */
  shutdown(): void;
  /** Works while `work` runs, then shuts down. */
  runUntil<T>(work: Promise<T> | (() => Promise<T>)): Promise<T>;
}

const bundlePath = fileURLToPath(new URL('../dist/workflow-bundle.js', import.meta.url));

/** A worker for the config's task queue. With no address, it joins the local stack. */
export async function createWorker(options: WorkerOptions = {}): Promise<PlanWorker> {
  const config = await toConfig(options.config);
  const log = createLogger(config.log);
  const catalog = await buildCatalog(config, options.tools, () => startToolProcess(config, log));
  let connection: NativeConnection | undefined;
  let tracing: Tracing | undefined;
  const disconnect = async (): Promise<void> => {
    // The last spans may still have to look up their run.
    await tracing?.close();
    await connection?.close();
  };
  const release = (): Promise<unknown> => Promise.all([disconnect(), catalog.close()]);
  try {
    for (const { message, hint, path, file, line } of [
      ...(await policyWarnings(catalog)),
      ...(await triggerWarnings(catalog)),
    ]) {
      log.warn(`${message} ${hint ?? ''}`, { path, ...(file !== null && { file, line }) });
    }
    const configured = connectionOptions(config);
    const address = configured.address ?? (await (await import('./local/index.js')).ensureStack(config)).address;
    installRuntime(config);
    connection = await connect({ ...configured, address });
    const namespaceId = await requireNamespace(connection, { ...configured, address });
    const [{ searchable, labelsSearchable }] = await Promise.all([
      ensureSearchAttributes({ ...configured, address }),
      alignSchedules(config, address, log),
    ]);
    if (!searchable) log.info('Runs get no search attributes: the namespace lacks the keywords PlanId and PlanStatus.');
    else if (!labelsSearchable) log.info('Labels are not indexed: the namespace lacks the keyword list PlanLabels.');
    if (config.telemetry) {
      const telemetry = await import('./telemetry/index.js');
      tracing = new telemetry.Tracing(config, config.telemetry.otlp, log);
    }
    const store = openStore(config);
    const stopped = new AbortController();
    setMaxListeners(0, stopped.signal);
    const fairness = createFairness(limits.callsInFlight);
    const worker = await ForgetfulWorker.create({
      connection,
      namespace: configured.namespace,
      taskQueue: config.temporal.taskQueue,
      dataConverter: { externalStorage: externalStorage(store, namespaceId) },
      workflowBundle: { codePath: bundlePath },
      activities: withAttemptLog(
        createActivities({
          catalog,
          store,
          namespaceId,
          searchable,
          labelsSearchable,
          tracing,
          stopped: stopped.signal,
        }),
        config.log,
      ),
      interceptors: { activity: [runIdInLogs, fairness.interceptor] },
      maxConcurrentActivityTaskExecutions: limits.callsInFlight,
      shutdownGraceTime: limits.shutdownGraceMs,
      // With the defaults a short outage looks like a death, and the first query after a restart takes 10 s.
      maxHeartbeatThrottleInterval: '1s',
      stickyQueueScheduleToStartTimeout: '1s',
    });
    const startGrace = (): void => {
      fairness.close();
      setTimeout(() => stopped.abort(), limits.shutdownGraceMs).unref();
    };
    const turnWorkers = await createTurnWorkers(config, connection, configured.namespace);
    return lifecycleOf([worker, ...turnWorkers], startGrace, release);
  } catch (error) {
    await release();
    throw error;
  }
}
