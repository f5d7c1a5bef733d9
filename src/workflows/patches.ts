/** The driver's marks in a history. Nothing else calls `patched`: the engine changes only by its versions. */
import { patched, workflowInfo } from '@temporalio/workflow';
import { firstVersion, latestVersion } from '../engine/index.js';

/** The engine version for this point of the history: the one that wrote it, or the latest once the run is live. */
export function versionNow(): number {
  let version = latestVersion;
  while (version > firstVersion && !patched(`engine-${version}`)) version--;
  return version;
}

/** Asked only for an id that is too long for some servers. A history from one that took it whole must replay. */
export function cutsChildIds(): boolean {
  return patched('cut-child-ids');
}

/** Whether the activities of a planning are told of `planner.tools` and of the tokens that are left. */
export function bindsPlanner(): boolean {
  return patched('bind-planner');
}

export function markSetAside(): void {
  patched('set-aside');
}

/** Whether the worker that wrote this history could not read the state. One that can must still replay it. */
export function wasSetAside(): boolean {
  return workflowInfo().unsafe.isReplaying && patched('set-aside');
}
