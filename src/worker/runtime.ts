import { DefaultLogger, Runtime } from '@temporalio/worker';

/** Temporal has one runtime in a process. A service that installed its own keeps it. */
export function installRuntime(): void {
  try {
    Runtime.install({
      logger: new DefaultLogger('INFO', ({ level, message, meta }) => {
        if (level === 'INFO' && meta?.sdkComponent !== 'activity') return;
        // The SDK warns of every workflow that fails, but a failed run is a result, and its report says why.
        if (message === 'Workflow failed') return;
        console.error(new Date().toISOString(), level, message, meta ?? '');
      }),
      // Commands tell within seconds that no worker is left.
      workerHeartbeatInterval: '1s',
      // Whoever owns the process decides what a signal means.
      shutdownSignals: [],
    });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'IllegalStateError')) throw error;
  }
}
