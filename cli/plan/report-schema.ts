// The output of `plan --json`. `npx tsx scripts/plan-schema.ts` writes it to docs/plan.schema.json.

import { z } from 'zod';
import { stackSetChangesSchema } from './changes/types';

/** Incremented if a field is removed or changes its meaning. */
export const SCHEMA_VERSION = 1;

const locationsSchema = z.object({
  count: z.int().describe('The number of instances: one for each of accounts in each of regions.'),
  regions: z.array(z.string()),
  accounts: z.array(z.string()).describe('Account ids. The stack\'s accounts field has their names.'),
});

const stackSetSchema = z.object({
  name: z.string(),
  action: z.enum(['create', 'adopt', 'keep', 'delete', 'retain']).describe('The action on the stack set itself. retain leaves it in AWS.'),
  hasChanges: z.boolean().describe('True if it fails --expect-no-changes.'),
  mayDeleteStacks: z.boolean().describe('True if it fails --fail-on-delete.'),
  mayDeleteResources: z.boolean().describe('True if it fails --fail-on-resource-delete.'),
  unknown: z.array(z.string()).describe('The parts of its configuration that are known only at deploy time.'),
  losses: z.array(z.string()).optional().describe('What its adoption resets or cannot revert.'),
  changes: stackSetChangesSchema.optional().describe('Absent in a removal, if the targets are unknown, and if the wave does nothing to it.'),
  instances: z.array(z.object({
    action: z.enum(['create', 'import', 'update', 'revisit', 'delete', 'detach', 'unknown']),
    stage: z.string().optional().describe('Absent if the construct has no stages.'),
    reason: z.string().describe('For display. Its wording can change.'),
    ...locationsSchema.shape,
  })),
});

const stageSchema = z.object({
  name: z.string().optional().describe('Absent if the construct has no stages.'),
  approvalTimeoutSeconds: z.number().optional().describe('Present if the stage would wait for an approval.'),
  calendars: z.array(z.string()).describe('The change calendars that would delay the stage while closed.'),
  canaries: z.array(z.object({ stackSet: z.string(), bakeSeconds: z.number(), instances: z.array(locationsSchema) })),
  bakeSeconds: z.number().describe('0 if the stage would not bake.'),
  alarms: z.array(z.string()),
});

const stackSchema = z.object({
  stack: z.string(),
  account: z.string(),
  region: z.string(),
  deployed: z.boolean().describe('False if the stack does not exist yet.'),
  errors: z.array(z.string()).describe('The reasons for which the deployment would be rejected.'),
  warnings: z.array(z.string()),
  confirmationTokens: z.array(z.string()).describe('The tokens that errors ask for.'),
  waves: z.array(z.object({
    construct: z.string().describe('The logical id of the plan resource of its construct.'),
    phase: z.enum(['deploy', 'removal']),
    runOrder: z.int(),
    stackSets: z.array(stackSetSchema),
  })).describe('The waves that would run, in order.'),
  rollouts: z.array(z.object({
    construct: z.string(),
    estimatedSeconds: z.number().describe('The time for operations and bake times, under the assumptions in docs/command.md.'),
    stages: z.array(stageSchema),
  })).describe('One for each construct that would deploy a wave.'),
  pendingDeletions: z.array(z.object({
    stackSet: z.string(),
    instances: z.array(z.object({ deleteAt: z.string().optional().describe('When deleteAfter expires, in ISO 8601.'), ...locationsSchema.shape })),
  })).describe('Instances whose accounts have left the targets, and that stay after the deployment.'),
  pendingRemovals: z.array(z.object({ stackSet: z.string(), deletesStackSet: z.boolean(), instances: z.array(locationsSchema) }))
    .describe('Removals that earlier jobs did not finish.'),
  accounts: z.record(z.string(), z.object({ name: z.string().optional(), organizationalUnit: z.string().optional() }))
    .describe('Each account that an instance above is in, by id.'),
});

export const planReportSchema = z.object({ schemaVersion: z.literal(SCHEMA_VERSION), stacks: z.array(stackSchema) })
  .meta({ title: 'The output of ordered-stacksets plan --json' });

export type Locations = z.infer<typeof locationsSchema>;
export type StackReport = z.infer<typeof stackSchema>;
export type PlanReport = z.infer<typeof planReportSchema>;

/** The `input` form allows further properties, so that a later release can add some. */
export function buildJsonSchema(): object {
  return z.toJSONSchema(planReportSchema, { io: 'input' });
}
