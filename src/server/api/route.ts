/** What a row of the API's table is. It loads nothing of the server, since commands read the table too. */
import type { z } from 'zod';
import type { Catalog } from '../../catalog/index.js';
import type { CatalogCaller } from '../../operations/authoring.js';
import type { Operation, RunCaller } from '../../operations/operation.js';
import type { Visitor } from '../context.js';

export interface ApiCaller extends RunCaller {
  visitor: Visitor;
  withCatalog<T>(use: (catalog: Catalog) => T | Promise<T>): Promise<T>;
}

/**
 * The operation's input is made of the path's parameters, and the query of a GET or the body of any other method. A
 * parameter `run_id` must name a run of this server's task queue. An output whose `accepted` is false is a 409.
 */
export interface Route<Input extends z.ZodObject = z.ZodObject, Output = unknown> {
  method: 'GET' | 'POST' | 'DELETE';
  /** Like `/api/runs/:run_id`. */
  path: string;
  operation: Operation<ApiCaller, Input, Output>;
  /** What a reply holds, for the OpenAPI document. */
  gives: string;
  /** Further rules, in Markdown, for the reference alone. Links start from docs/reference/. */
  details?: string;
  status?: 201;
  /** The body is this one field of the input. */
  body?: string;
  /** Where HTTP takes something other than the operation does: this gives the operation's input. */
  takes?: z.ZodType<z.input<Input>>;
  /** Where the reply is not the output. */
  reply?(output: Output, caller: ApiCaller): unknown;
  headers?(output: Output): Record<string, string>;
  /** The reply has an ETag. A 304 keeps these headers. */
  polled?: { headers: string[] };
  /** For a command that calls the server: undoes `reply`. */
  outputIn?(reply: unknown): Output;
  /** What a 404 says, where the output is null. */
  missing?: { code: string; message: string };
  /** The run can say no, with a 409. A `PlanError` is such a refusal. */
  mayRefuse?: true;
}

export function route<Input extends z.ZodObject, Output>(row: Route<Input, Output>): Route {
  return row;
}

export function onCatalog<Input extends z.ZodObject, Output>(
  operation: Operation<RunCaller & CatalogCaller, Input, Output>,
): Operation<ApiCaller, Input, Output> {
  return {
    ...operation,
    body: (input, caller) => caller.withCatalog((catalog) => operation.body(input, { ...caller, catalog })),
  };
}

export function parametersOf(path: string): string[] {
  return path.split('/').flatMap((part) => (part.startsWith(':') ? part.slice(1) : []));
}
