import { CancellationScope, sleep } from '@temporalio/workflow';

/** One durable timer, set for the run's earliest deadline, serves however many steps wait. */
export class Alarm {
  private armed?: { at: number; scope: CancellationScope };

  constructor(
    private readonly parent: CancellationScope,
    private readonly ring: () => void,
  ) {}

  /** A timer that is set for earlier stays: ringing early costs less history than moving it. */
  set(at: number | undefined): void {
    if (at === undefined || (this.armed && this.armed.at <= at)) return;
    this.armed?.scope.cancel();
    const armed = { at, scope: new CancellationScope({ cancellable: true, parent: this.parent }) };
    this.armed = armed;
    armed.scope
      .run(() => sleep(Math.max(1, Math.ceil(at - Date.now())), { summary: 'Next deadline' }))
      .then(
        () => {
          if (this.armed === armed) this.armed = undefined;
          this.ring();
        },
        () => undefined,
      );
  }
}
