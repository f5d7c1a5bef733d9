import path from 'node:path';
import { z } from 'zod';
import { baseUrl, text } from './fields.js';

const s3 = z.strictObject({
  bucket: z.string().regex(/^[a-z0-9][\w.-]*$/i, 'must be the name of a bucket, such as dplan-blobs'),
  endpoint: baseUrl('http://localhost:8333').optional(),
  region: z
    .string()
    .regex(/^[\w-]+$/, 'must be a region, such as us-east-1')
    .optional(),
  prefix: z
    .string()
    .regex(/^(\w[\w.-]*(\/|$))*$/, 'must be names of letters, digits, "_", "." and "-" joined by "/"')
    .optional(),
});

export const storageSchema = z
  .strictObject({ dir: text.optional(), s3: s3.optional() })
  .refine((given) => given.dir === undefined || given.s3 === undefined, { error: 'takes dir or s3, not both' });

export type S3Config = z.output<typeof s3>;
export type StorageConfig = { dir: string } | { s3: S3Config };

export function resolveStorage(given: z.output<typeof storageSchema>, root: string): StorageConfig {
  return given.s3 ? { s3: given.s3 } : { dir: path.resolve(root, given.dir ?? '.dplan/blobs') };
}
