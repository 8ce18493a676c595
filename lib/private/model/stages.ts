import { Duration } from 'aws-cdk-lib';
import { StageProperties } from '../../contract/resource-properties';
import type { RolloutStage } from '../../stage';

/** The name of the stage of the instances that no declared stage matches. */
export const IMPLICIT_STAGE_NAME = 'remaining';

const DEFAULT_APPROVAL_TIMEOUT = Duration.hours(12);

/** Returns the properties of `stages`, followed by the implicit stage unless the last one matches every instance. */
export function buildStageProperties(stages: RolloutStage[] | undefined): StageProperties[] | undefined {
  if (!stages?.length) return undefined;
  const { targets, regions } = stages.at(-1)!;
  const allStages: RolloutStage[] = targets ?? regions ? [...stages, { name: IMPLICIT_STAGE_NAME }] : stages;
  return allStages.map((stage) => ({
    name: stage.name,
    targets: stage.targets,
    regions: stage.regions,
    bakeSeconds: stage.bakeTime?.toSeconds() ?? 0,
    alarmArns: stage.alarms?.map(({ alarmArn }) => alarmArn) ?? [],
    approvalTimeoutSeconds: stage.requireApproval ? (stage.approvalTimeout ?? DEFAULT_APPROVAL_TIMEOUT).toSeconds() : undefined,
  }));
}
