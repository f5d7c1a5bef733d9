import type { JsonObject } from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import type { Expectation, MockEntry, WholeDecision } from './schema.js';

/**
 * A [mock as in a file](#fields-of-each-mock), or a function that stands for the tool's `run`. For an agent's turn it
 * gives `{calls}` or `{output}`.
 */
export type Mock = MockEntry | ((args: JsonObject, ctx: ToolContext) => unknown);

export type TestDecision = WholeDecision | WholeDecision['decision'];

export interface PlanTest {
  inputs?: JsonObject | null;
  run?: { id?: string; started_at?: string; started_by?: string } | null;
  /** By a step's id, a glob of ids, or a tool's name. Each call takes the next of a list, whose last one repeats. */
  mocks?: Record<string, Mock | Mock[]> | null;
  /** The reads that are made for real where they have no mock. */
  real?: string | string[] | null;
  /** By a step's id or a glob of ids. Each step goes through a list from its start. */
  decisions?: Record<string, TestDecision | TestDecision[]> | null;
  /** By name: the data of an event, or a list with that of each. */
  events?: JsonObject | null;
  expect?: Expectation | null;
}

/** A call of a tool that a test has made, or mocked. */
export type TestCall = { step_id: string; tool: string; args: JsonObject; undo?: true };
