import { makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { type Config, ConfigError } from '../config/index.js';
import { makeDiagnostic } from '../plan/index.js';
import { createLogger } from './log.js';

function metricsError(address: string, { message }: Error): ConfigError {
  const isTaken = /in use/i.test(message);
  const cause = isTaken ? 'the port is taken' : message;
  const fix = isTaken ? 'Give each worker of a machine its own port.' : 'Name an address of this machine.';
  const problem = `Metrics cannot be served at ${address}: ${cause}.`;
  return new ConfigError([makeDiagnostic('schema', ['metrics', 'address'], problem, fix)]);
}

/** Temporal has one runtime in a process. A service that installed its own keeps it. */
export function installRuntime(
  { log, metrics }: Pick<Config, 'log' | 'metrics'> = { log: { level: 'info' }, metrics: null },
): void {
  const logger = createLogger(log);
  try {
    Runtime.install({
      logger,
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} },
        ...(metrics && { metrics: { prometheus: { bindAddress: metrics.address } } }),
      },
      // Commands tell within seconds that no worker is left.
      workerHeartbeatInterval: '1s',
      // Whoever owns the process decides what a signal means.
      shutdownSignals: [],
    });
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    if (error.name !== 'IllegalStateError') throw metrics ? metricsError(metrics.address, error) : error;
    if (metrics) logger.warn("This process already has Temporal's runtime, whose settings for metrics stand");
  }
}
