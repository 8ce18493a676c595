// The reference model of stages, independent of the product's planner.
import type { Configuration } from './configuration';
import { isInOu, type Membership } from './model';

export const APPROVAL_TIMEOUT_SECONDS = 120;
export const CALENDAR_NAME = 'freeze';

export interface StageSettings {
  /** Also the name of the stage's alarm. */
  readonly name: string;
  readonly ouPath?: string;
  readonly region?: string;
  readonly bakeSeconds: number;
  readonly hasAlarm: boolean;
  readonly requireApproval: boolean;
}

/** The rollout options of one deployment. */
export interface RolloutSettings {
  readonly stages: StageSettings[];
  /** The names of the barrier stack sets. */
  readonly barriers: string[];
  readonly hasCalendar: boolean;
  readonly isPerAccount?: boolean;
}

export const UNSTAGED: RolloutSettings = { stages: [], barriers: [], hasCalendar: false };

/** Omits the stages by region unless `configuration` deploys to both regions, because synth rejects a stage that can never match. */
export function createRolloutSettings(generated, configuration: Configuration): RolloutSettings {
  if (!generated) return UNSTAGED;
  const { selectors, gates, hasCatchAllStage, barriers, hasCalendar } = generated;
  const regionCount = new Set(Object.values(configuration).flatMap(({ regions }) => regions)).size;
  const stages = [...selectors.filter(({ region }) => !region || regionCount > 1), ...hasCatchAllStage ? [{ name: 'rest' }] : []];
  return { stages: stages.map((stage, index) => ({ ...stage, ...gates[index] })), barriers, hasCalendar };
}

/** Returns the stage index of `instance` in each of `memberships` that has its account. The implicit stage has the index `stages.length`. */
export function listStageIndexes(
  { stages, barriers }: RolloutSettings, instance: { stackSet: string; account: string; region: string }, memberships: Membership[],
): number[] {
  if (barriers.includes(instance.stackSet)) return [0];
  return memberships.flatMap((membership) => membership[instance.account] ?? []).map((member) => {
    const index = stages.findIndex(({ ouPath = 'Root', region = instance.region }) => isInOu(member.ouPath, ouPath) && region === instance.region);
    return index < 0 ? stages.length : index;
  });
}
