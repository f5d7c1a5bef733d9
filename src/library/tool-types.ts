/** What the compiler knows of tools: their names, and the arguments that a plan may give each. */
import type { z } from 'zod';
import type { BuiltInArgs } from '../tools/built-in-args.js';
import type { DefinedTool, Tool, ToolSchema } from '../tools/tool.js';

/** A list of tools, the names of tools that have no types, or a union of such. */
export type ToolSet = readonly Tool[] | string;

export type Value = null | boolean | number | string | readonly Value[] | Values;

export interface Values {
  readonly [name: string]: Value | undefined;
}

type Expression = `\${{${string}}}`;
type TextWithExpression = `${string}\${{${string}}}${string}`;

/** Only a whole expression keeps its type. With text around it, it gives text. */
type OrExpression<Type> = unknown extends Type
  ? Value
  : Type extends string
    ? Type | TextWithExpression
    : Type extends readonly unknown[]
      ? { readonly [Index in keyof Type]: OrExpression<Type[Index]> } | Expression
      : Type extends object
        ? { [Key in keyof Type]: OrExpression<Type[Key]> } | Expression
        : Type | Expression;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** Follows `const`, `enum`, `type`, `items`, `properties`, `required` and `additionalProperties: false`. */
type Described<Schema> = Schema extends { const: infer Only }
  ? Only
  : Schema extends { enum: readonly (infer Option)[] }
    ? Option
    : Schema extends { type: infer Type }
      ? OfType<Type extends readonly (infer Each)[] ? Each : Type, Schema>
      : unknown;

type OfType<Type, Schema> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends 'array'
    ? (Schema extends { items: infer Item } ? Described<Item> : unknown)[]
    : Type extends 'object'
      ? DescribedObject<Schema>
      : unknown;

type RequiredIn<Schema> = Schema extends { required: readonly (infer Key)[] }
  ? string extends Key
    ? never
    : Key
  : never;

type DescribedObject<Schema> = Schema extends { properties: infer Fields }
  ? { [Key in keyof Fields & RequiredIn<Schema>]: Described<Fields[Key]> } & {
      [Key in Exclude<keyof Fields, RequiredIn<Schema>>]?: Described<Fields[Key]>;
    } & (Schema extends { additionalProperties: false; patternProperties?: undefined }
        ? unknown
        : Record<string, unknown>)
  : Record<string, unknown>;

type InputOf<Schema> = [Schema] extends [never]
  ? Record<string, never>
  : ToolSchema extends Schema
    ? unknown
    : Schema extends z.core.$ZodType
      ? z.input<Schema>
      : DescribedObject<Schema>;

/** `args` itself is never an expression. */
type Arguments<Input> = unknown extends Input
  ? Values
  : Input extends object
    ? { [Key in keyof Input]: OrExpression<Input[Key]> | (string extends Key ? undefined : never) }
    : never;

type Call<Name, Input> =
  Record<never, never> extends Input ? { tool: Name; args?: Arguments<Input> } : { tool: Name; args: Arguments<Input> };

type CallOf<Given> = Given extends string
  ? Call<Given, unknown>
  : '~signature' extends keyof Given
    ? Given extends DefinedTool<unknown, infer Name, infer Schema>
      ? Call<Name, InputOf<Schema>>
      : never
    : Given extends { name: infer Name }
      ? Call<Name, unknown>
      : never;

type OwnCalls<Tools> = CallOf<Tools extends readonly (infer Each)[] ? Each : Tools>;

export type NameIn<Calls> = Calls extends { tool: infer Name } ? Name : never;

type BuiltInCalls<Name> = Name extends keyof BuiltInArgs ? Call<Name, BuiltInArgs[Name]> : never;

/** One `{tool, args}` for each tool. A tool of the user's replaces the built-in one of its name. */
export type CallsOf<Tools> = OwnCalls<Tools> | BuiltInCalls<Exclude<keyof BuiltInArgs, NameIn<OwnCalls<Tools>>>>;
