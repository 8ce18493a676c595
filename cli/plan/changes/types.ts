import { z } from 'zod';

export const valueChangeSchema = z.object({
  kind: z.enum(['parameter', 'tag', 'setting']),
  name: z.string(),
  before: z.string().optional().describe('Absent if it has no value. A NoEcho value is "****".'),
  after: z.string().optional().describe('Absent if it has no value, or if unknown is true. A NoEcho value is "****".'),
  unknown: z.literal(true).optional().describe('The next value is known only at deploy time, or cannot be compared.'),
  stackCount: z.int().optional().describe('For a parameter: the number of stacks whose value changes in this way.'),
});

export const resourceChangeSchema = z.object({
  action: z.enum(['delete', 'mayDelete', 'replace', 'mayReplace', 'retain', 'update', 'add'])
    .describe('retain: the resource leaves the stack, and its DeletionPolicy keeps it.'),
  logicalId: z.string(),
  type: z.string(),
  causes: z.array(z.string()).describe('The properties and attributes that change. For a replacement, only those that cause it.'),
  stackCount: z.int(),
});

export const stackSetChangesSchema = z.object({
  template: z.enum(['new', 'changed', 'unchanged', 'unreadable']),
  values: z.array(valueChangeSchema),
  resources: z.array(resourceChangeSchema),
  outdatedStackCount: z.int().describe('Stacks that missed an earlier update, which they receive too. resources does not include it.'),
  uncomparedParameters: z.array(z.string()).describe('NoEcho parameters of an adopted stack set, whose current values AWS does not show.'),
  autoDeploymentChanged: z.boolean(),
});

export type ValueChange = z.infer<typeof valueChangeSchema>;
export type ResourceChange = z.infer<typeof resourceChangeSchema>;
/** The differences between a stack set and its next version. It contains no NoEcho value. */
export type StackSetChanges = z.infer<typeof stackSetChangesSchema>;

/** Merges the entries of `changes` that differ only in `stackCount`, and adds up their counts. */
export function sumStackCounts<T extends { stackCount?: number }>(changes: T[]): T[] {
  return Array.from(Map.groupBy(changes, (change) => JSON.stringify({ ...change, stackCount: undefined })).values(), (group) => (
    { ...group[0], stackCount: group.reduce((sum, { stackCount = 0 }) => sum + stackCount, 0) }
  ));
}
