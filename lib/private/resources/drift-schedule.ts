import { Construct } from 'constructs';
import { SynthError, throwIfAny } from '../../contract/synth-error-codes';
import type { DriftDetectionOptions } from '../../options';
import { validateOptionKeys } from '../model/validation/option-keys';
import { Deployment } from './deployment';

/** Adds the rule that starts the drift checks of `deployment`. It is not part of the configuration, so changing it runs no wave. */
export function addDriftSchedule(scope: Construct, { provider, planResource }: Deployment, options: DriftDetectionOptions): void {
  throwIfAny(validateOptionKeys('The option driftDetection', options, { schedule: true }));
  const scheduleExpression = options.schedule?.expressionString;
  if (!scheduleExpression) {
    throw new SynthError('InvalidOptionType', 'The option driftDetection.schedule is not a Schedule. Use events.Schedule.rate() or cron().');
  }
  provider.addTrigger(scope, 'DriftSchedule', { scheduleExpression }, { detectDrift: planResource.logicalId });
}
