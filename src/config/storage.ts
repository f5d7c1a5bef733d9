import path from 'node:path';
import { z } from 'zod';
import { baseUrl, markdown, text } from './fields.js';

const s3 = z.strictObject({
  bucket: z
    .string()
    .regex(/^[a-z0-9][\w.-]*$/i, 'must be the name of a bucket, such as dplan-blobs')
    .describe('Its name. It must exist.'),
  endpoint: baseUrl('http://localhost:8333')
    .optional()
    .describe("Another server than AWS's. Requests go to `ENDPOINT/BUCKET/…`."),
  region: z
    .string()
    .regex(/^[\w-]+$/, 'must be a region, such as us-east-1')
    .optional()
    .describe('Default: `AWS_REGION`, `AWS_DEFAULT_REGION`, then `us-east-1`.'),
  prefix: z
    .string()
    .regex(/^(\w[\w.-]*(\/|$))*$/, 'must be names of letters, digits, "_", "." and "-" joined by "/"')
    .optional()
    .describe('A folder in the bucket. Each prefix is a store of its own.'),
});

const aboutDir = {
  description: 'A folder. Default: `.dplan/blobs`.',
  details: markdown(
    'Several machines can share one on a file system with hard links, such as NFS. Keep their clocks in step, since',
    "a marker's age is its file's time against the worker's clock.",
  ),
};

const aboutS3 = {
  description: 'In place of `dir`: an S3 bucket.',
  details: markdown(
    'Credentials come from the first of these that has any:',
    '',
    '1. `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, with `AWS_SESSION_TOKEN` if it is set. One without the',
    'other is an error.',
    '2. The profile that `AWS_PROFILE` names, or the default one: keys, SSO, a role or a `credential_process`. Its',
    'region is not used.',
    '3. A web identity token, as on EKS.',
    '4. The role of the container or the EC2 instance. `AWS_EC2_METADATA_DISABLED=true` keeps the instance from',
    'being asked.',
    '',
    'A request waits up to 8 s for the last three, which are fetched again before they expire. It may then take 3',
    's, plus 1 s for each MB. One that fails in passing is tried up to 5 times, and no try starts after about 5 s.',
    '',
    'Allow `s3:GetObject`, `s3:PutObject`, `s3:DeleteObject` and `s3:ListBucket`. Without the last, S3 reports an',
    'absent key as a denial. The server must honour `If-None-Match: *` on a write, which a worker tests before its',
    'first marker. The tests run against SeaweedFS, and AWS itself is untested.',
  ),
};

export const storageSchema = z
  .strictObject({ dir: text.optional().meta(aboutDir), s3: s3.optional().meta(aboutS3) })
  .refine((given) => given.dir === undefined || given.s3 === undefined, { error: 'takes dir or s3, not both' });

export type S3Config = z.output<typeof s3>;
export type StorageConfig = { dir: string } | { s3: S3Config };

export function resolveStorage(given: z.output<typeof storageSchema>, root: string): StorageConfig {
  return given.s3 ? { s3: given.s3 } : { dir: path.resolve(root, given.dir ?? '.dplan/blobs') };
}
